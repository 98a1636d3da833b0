import { messageOf } from '../../contract/errors.ts';
import { type Actor, LOCAL_OWNER } from '../../contract/rights.ts';
import type { Estop } from '../../guards/estop.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import type { Connection } from './connection.ts';
import type { Mirror } from './mirror.ts';

/** Carries the hub's e-stop to one machine. */
export type RemoteStop = {
  /** Has the machine follow the hub's e-stop as it stands now. It never rejects. */
  sync(): Promise<void>;
  /** Whether the machine has said that its commands were ended for this stop, and has not been resumed since. */
  isConfirmed(): boolean;
  resumedBy(actor: Actor): void;
};

type RemoteStopDeps = Pick<Infrastructure, 'log'> & {
  estop: Pick<Estop, 'state'>;
  connection: Pick<Connection, 'call' | 'client'>;
  mirror: Pick<Mirror, 'facts' | 'setFacts'>;
  onConfirmed(): void;
};

export function createRemoteStop(name: string, deps: RemoteStopDeps): RemoteStop {
  const { log, estop, connection, mirror } = deps;
  const identity = (): string => JSON.stringify(estop.state().at ?? estop.state().problem);
  let confirmed: string | null = null;

  async function engage(by = LOCAL_OWNER.name): Promise<void> {
    const wanted = identity();
    mirror.setFacts({ resumedBy: undefined });
    await connection.call('POST /link/estop', null, { body: { by } });
    if (!estop.state().engaged) return;
    confirmed = wanted;
    deps.onConfirmed();
  }

  /** The CLI lifts the hub's stop without the daemon, and so without saying who did. */
  async function resume(): Promise<void> {
    confirmed = null;
    const client = await connection.client();
    const actor = mirror.facts().resumedBy ?? { ...LOCAL_OWNER, via: 'cli' };
    if (!estop.state().engaged) await client.call('POST /link/estop/resume', actor, {});
  }

  return {
    sync() {
      const { engaged, by } = estop.state();
      return (engaged ? engage(by) : resume()).catch((error: unknown) =>
        log.info(`${name} has not followed the e-stop: ${messageOf(error)}`),
      );
    },
    isConfirmed: () => confirmed === identity() && mirror.facts().estop.engaged,
    resumedBy: (actor) => mirror.setFacts({ resumedBy: actor }),
  };
}
