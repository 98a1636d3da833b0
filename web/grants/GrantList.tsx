import type { ReactElement, ReactNode } from 'react';
import type { GrantView } from '../../server/contract/grants.ts';
import { useMe, useWhyNot } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { useSession } from '../api/session.ts';
import { IconButton, Literal, Loaded, markBidi, Row, Section, shortPath } from '../kit/index.ts';
import { useApi } from '../machines/use-api.ts';

/** With `sessionId`, it leaves out the grants of other sessions. `children` are further rows. */
type Props = { project: string; sessionId?: string; title?: string; children?: ReactNode };

const FOOTER =
  'When you take back a host or a folder to write, a running session asks before each command until it restarts.';

/** The folders and hosts that were allowed in a project, each with a button that takes it back. */
export function GrantList({ project, sessionId, title, children }: Props): ReactElement {
  const resource = useResource('GET /api/grants');
  const isShown = (one: GrantView): boolean =>
    one.project === project && (!sessionId || (one.sessionId ?? sessionId) === sessionId);
  return (
    <Loaded resource={resource}>
      {({ grants }) => (
        <Section title={title} footer={grants.some(isShown) && FOOTER}>
          {grants.filter(isShown).map((one) => (
            <GrantRow key={one.id} {...one} />
          ))}
          {!grants.some(isShown) && (
            <Row title="None yet" subtitle="A blocked call offers its folder or host in the timeline." />
          )}
          {children}
        </Section>
      )}
    </Loaded>
  );
}

function GrantRow({ id, grant, sessionId, problem }: GrantView): ReactElement {
  const api = useApi();
  const { home } = useMe();
  const sessionName = useSession(sessionId ?? undefined).data?.name;
  const whyNot = useWhyNot('rules', 'take back folders or hosts');
  const name = 'host' in grant ? grant.host : shortPath(grant.folder, home);
  const access = 'host' in grant ? 'Reach' : grant.write ? 'Read and write' : 'Read';
  const where = sessionId ? `only in ${sessionName ?? 'one session'}` : 'in the whole project';
  return (
    <Row
      icon={'host' in grant ? 'globe' : 'folder'}
      tone={problem ? 'warning' : 'accent'}
      title={<Literal className="mono" text={name} />}
      subtitle={markBidi(problem ? `Not in force. ${problem}` : `${access}, ${where}`)}
      trailing={
        <IconButton
          icon="trash"
          kind="quiet"
          label={`Take back ${name}`}
          whyNot={whyNot}
          onClick={() => api('DELETE /api/grants/:id', { params: { id } })}
        />
      }
    />
  );
}
