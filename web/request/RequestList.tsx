import type { ReactElement } from 'react';
import type { Card } from '../../server/contract/approvals.ts';
import { RequestCard } from './RequestCard.tsx';

/** `named`: each card says which session it comes from. */
export function RequestList({ requests, named }: { requests: Card[]; named?: boolean }): ReactElement {
  return (
    <>
      {requests.map((card) => (
        <RequestCard key={card.id} card={card} named={named} />
      ))}
    </>
  );
}
