import type { ReactElement, ReactNode } from 'react';
import type { ListPlace } from '../../server/contract/session-lists.ts';
import type { Session } from '../../server/contract/sessions.ts';
import { useResource } from '../api/resource.ts';
import { expectSessions } from '../api/session.ts';
import { createStore, Loaded, Loading, Row, useStore } from '../kit/index.ts';
import { useTypingPause } from '../kit/typing-pause.ts';
import { rowsOf } from './ended-page.ts';

/** Outside the component, so that it lasts while a session is open. */
const extended = createStore({ search: '', pages: 1 });

type Props = {
  search: string;
  /** Those that the socket has brought. */
  sessions: Session[];
  row(session: Session): ReactElement;
  /** In place of the plain line that says that none matches. */
  empty?: ReactNode;
};

/** Ended sessions, the latest first, fetched a page at a time. */
export default function EndedSessions(props: Props): ReactElement {
  return <Page {...props} sought={useTypingPause(props.search)} number={1} />;
}

type PageProps = Props & { sought: string; number: number; previous?: ListPlace };

function Page(props: PageProps): ReactElement {
  const { search, sessions, row, empty, sought, number, previous } = props;
  const query = { search: sought, before: previous?.updatedAt, beforeId: previous?.id };
  const page = useResource('GET /api/ended-sessions', { query }, { keepPrevious: true });
  const shown = useStore(extended);
  const isExtended = shown.search === sought && shown.pages > number;
  // Until the reply for these words is there, the rows are those of the last one that also have them.
  const isSettled = search === sought && !page.isStale;
  return (
    <Loaded resource={page}>
      {(found) => {
        const rows = rowsOf(found, previous, sessions, search);
        expectSessions(rows);
        if (rows.length === 0 && number === 1 && !found.more)
          return isSettled
            ? (empty ?? <Row title={<span className="hint">None matches.</span>} />)
            : !page.error && <Loading />;
        return (
          <>
            {rows.map(row)}
            {found.more && isExtended && <Page {...props} number={number + 1} previous={found.sessions.at(-1)} />}
            {found.more && !isExtended && (
              <Row
                acts
                icon="down"
                title="Show older"
                onClick={() => extended.set({ search: sought, pages: number + 1 })}
              />
            )}
          </>
        );
      }}
    </Loaded>
  );
}
