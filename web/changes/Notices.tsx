import type { ReactElement } from 'react';
import type { ChangeIndex } from '../../server/contract/changes.ts';
import type { Session } from '../../server/contract/sessions.ts';
import type { Resource } from '../api/resource.ts';
import { Banner, Button, defuse, IconButton, useDraft } from '../kit/index.ts';
import { namesOf, undo, useCannotRevert } from './reverting.ts';

/** What the reader should know before trusting the list. */
export function Notices({ session, index }: { session: Session; index: Resource<ChangeIndex> }): ReactElement {
  const { id, sharedWith } = session;
  const [dismissed, dismiss] = useDraft(`revert.${id}`, '');
  const whyNot = useCannotRevert(session);
  const latest = index.data?.undo;
  return (
    <>
      {sharedWith.length > 0 && (
        <Banner tone="warning" icon="people" title={`Shares its checkout with ${defuse(sharedWith.join(', '))}`}>
          Their edits show here too, and reverting a turn also takes back what they did during it.
        </Banner>
      )}
      {index.data && index.error && (
        <Banner
          tone="warning"
          title="This list may be out of date"
          action={
            <Button small onClick={index.reload}>
              Retry
            </Button>
          }
        >
          {index.error}
        </Banner>
      )}
      {latest && latest.id !== dismissed && (
        <Banner
          icon="undo"
          action={
            <>
              <Button small whyNot={whyNot} onClick={() => undo(id, latest)}>
                Undo revert
              </Button>
              <IconButton icon="close" kind="quiet" label="Keep the revert" onClick={() => dismiss(latest.id)} />
            </>
          }
        >
          Reverted {namesOf(latest)}
        </Banner>
      )}
    </>
  );
}
