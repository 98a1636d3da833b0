import { type ReactElement, useState } from 'react';
import type { Grant } from '../../server/contract/grants.ts';
import { useWhyNot } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { useSession } from '../api/session.ts';
import { Button } from '../kit/index.ts';
import { GrantSheet } from './GrantSheet.tsx';

type Props = { sessionId: string; offer: Grant; blocked?: 'command' | 'tool' };

function covers(given: Grant, wanted: Grant): boolean {
  if ('host' in given || 'host' in wanted) return 'host' in given && 'host' in wanted && given.host === wanted.host;
  return `${wanted.folder}/`.startsWith(`${given.folder}/`) && (given.write || !wanted.write);
}

/** On a blocked row of the timeline, or a request: allows the folder or the host, or says that it has been allowed since. */
export function GrantButton({ sessionId, offer, blocked }: Props): ReactElement | null {
  const session = useSession(sessionId).data;
  const grants = useResource('GET /api/grants').data?.grants ?? [];
  const whyNot = useWhyNot('rules', 'allow folders or hosts');
  const [open, setOpen] = useState(false);
  if (!session) return null;
  const isAllowed = grants.some(
    (one) =>
      one.project === session.project &&
      (one.sessionId ?? sessionId) === sessionId &&
      !one.problem &&
      covers(one.grant, offer),
  );
  const what = 'host' in offer ? offer.host : 'this folder';
  return (
    <>
      {isAllowed ? (
        <p className="call-remark hint">Since then, {what} has been allowed.</p>
      ) : (
        <Button kind="plain" small whyNot={whyNot} onClick={() => setOpen(true)}>
          Allow {what}…
        </Button>
      )}
      {open && <GrantSheet {...{ session, offer, blocked }} onClose={() => setOpen(false)} />}
    </>
  );
}
