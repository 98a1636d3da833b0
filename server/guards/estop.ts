import fs from 'node:fs';
import type { Rights } from '../access/rights.ts';
import { messageOf } from '../contract/errors.ts';
import type { EstopState } from '../contract/live.ts';
import type { Actor } from '../contract/rights.ts';
import { haltHosts } from '../host/client/halt.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import type { Audit } from './audit/audit.ts';
import { clearEngaged, estopFile, readEstop, type StoredEstop, writeEngaged } from './estop-file.ts';
import type { OneTimeCodes } from './one-time-codes.ts';

export type Estop = {
  /** Read afresh each time, since the CLI changes it without the daemon. */
  state(): EstopState;
  /** Resolves once every session's commands have been ended. */
  engage(actor: Actor): Promise<EstopState>;
  /** No cap on the hub's roles keeps it from stopping this machine. */
  engageForHub(by: string): Promise<EstopState>;
  resume(actor: Actor, code?: string): EstopState;
  close(): void;
};

type EstopDeps = Pick<Infrastructure, 'paths' | 'settings' | 'bus'> & {
  rights: Rights;
  audit: Audit;
  codes: OneTimeCodes;
};

/** Publishes an `estop` event for each change, whoever made it. */
export function createEstop({ paths, settings, bus, rights, audit, codes }: EstopDeps): Estop {
  /** Holds the stop when its file could not be written. */
  let unsaved: StoredEstop | null = null;
  const state = (): EstopState => ({
    ...(unsaved ?? readEstop(paths)),
    resumeNeedsCode: settings.get().security.estop.enabled,
  });
  let published = JSON.stringify(readEstop(paths));

  function publishIfChanged(): void {
    const { resumeNeedsCode, ...stored } = state();
    if (JSON.stringify(stored) === published) return;
    published = JSON.stringify(stored);
    if (stored.engaged) codes.endGrace();
    bus.publish({ type: 'estop', estop: { ...stored, resumeNeedsCode } });
  }

  async function stop(
    by: string,
    entry: { actor: Actor | null; detail?: object } | null,
    fromHub?: true,
  ): Promise<EstopState> {
    try {
      writeEngaged(paths, by, fromHub);
    } catch (error) {
      const problem = `It could not be saved (${messageOf(error)}), so it lasts only while aipager runs.`;
      unsaved = { engaged: true, by, at: Date.now(), problem };
    }
    const halted = haltHosts(paths);
    if (entry) audit.record({ ...entry, action: 'estop.engaged' });
    publishIfChanged();
    await halted;
    return state();
  }

  fs.watchFile(estopFile(paths), { interval: 100, persistent: false }, publishIfChanged);

  return {
    state,
    async engage(actor) {
      rights.require(actor, 'estop');
      return stop(actor.name, { actor });
    },
    engageForHub: (by) => stop(by, state().engaged ? null : { actor: null, detail: { by, from: 'the hub' } }, true),
    resume(actor, code) {
      rights.require(actor, 'resume');
      const { engaged, resumeNeedsCode } = state();
      if (!engaged) return state();
      if (resumeNeedsCode) codes.verify(actor, code);
      clearEngaged(paths);
      unsaved = null;
      audit.record({ actor, action: 'estop.resumed' });
      publishIfChanged();
      return state();
    },
    close: () => fs.unwatchFile(estopFile(paths), publishIfChanged),
  };
}
