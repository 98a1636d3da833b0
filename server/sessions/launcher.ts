import fs from 'node:fs';
import { launchSettings, sessionEnv } from '../claude/launch.ts';
import { checkClaude, findCurl } from '../claude/program.ts';
import { writePrivate } from '../config/private-file.ts';
import { readToken } from '../config/token.ts';
import { Refusal } from '../contract/errors.ts';
import { runHost } from '../host/link.ts';
import { placesOf } from '../host/places.ts';
import type { Parts } from './parts.ts';
import type { SessionRecord } from './records.ts';

/** The terminal and the environment of the shell that ran `aipager session`. */
export type Desk = { env: Record<string, string>; cols: number; rows: number };

/** Saves the record as live, and starts its host. */
export type Launch = (record: SessionRecord, opening?: string[]) => SessionRecord;

export type Launcher = {
  /** Makes every check that can refuse, and starts nothing. */
  prepare(record: SessionRecord, desk?: Desk): Promise<Launch>;
  /** The version that a session would get now, once that is known. */
  installedVersion(): string | null;
  onInstalled(listener: () => void): void;
};

const NO_DESK_ENV =
  "It now has aipager's environment, and not that of the shell it began in. To get that back, end it and run `aipager resume` there.";
const SIZE = { cols: 100, rows: 40 };

export function createLauncher({
  db,
  bus,
  paths,
  settings,
  walls,
  records,
  timeline,
  hosts,
  snapshots,
}: Parts): Launcher {
  /** Kept for a restart, and in memory alone, since it may hold keys. */
  const deskEnvs = new Map<string, Record<string, string>>();
  const listeners: (() => void)[] = [];
  let installed: string | null = null;
  let asking: Promise<unknown> | null = null;

  function askVersion(): void {
    if (asking || records.live().length === 0) return;
    asking = checkClaude(settings.get(), sessionEnv(process.env, readToken(paths)))
      .then(({ version }) => noteVersion(version))
      .catch(() => null)
      .finally(() => {
        asking = null;
      });
  }

  function noteVersion(version: string): void {
    if (version === installed) return;
    installed = version;
    for (const listener of listeners) listener();
  }

  bus.subscribe((event) => event.type === 'changed' && event.topic === 'system' && askVersion());
  askVersion();

  return {
    async prepare(planned, desk) {
      const { id, cwd } = planned;
      if (!fs.existsSync(cwd))
        throw new Refusal('bad_input', `The folder ${cwd} no longer exists. Restore it, or start a new session.`);
      const deskEnv = desk?.env ?? deskEnvs.get(id);
      const env = sessionEnv(deskEnv ?? process.env, readToken(paths));
      const places = placesOf(paths, id);
      const target = { curl: findCurl(env), socket: places.hooks };
      const [claude, walled] = await Promise.all([
        checkClaude(settings.get(), env),
        walls.launch(records.seat(planned), env),
      ]);
      if (!deskEnv) noteVersion(claude.version);

      return (record, opening = []) => {
        writePrivate(places.settings, JSON.stringify(launchSettings(walled.settings, { target, cwd, env })));
        const saved = hosts.atomically(() => {
          const launch = { at: Date.now(), version: claude.version, sandbox: walled.sandbox, walls: walled.record };
          const usage = { ...record.usage, modelId: null };
          const live = records.save({ ...record, launch, usage, turn: null, ended: null, updatedAt: launch.at });
          db.run('UPDATE sessions SET host_seq = 0 WHERE id = ?', id);
          return live;
        });
        if (deskEnv) deskEnvs.set(id, deskEnv);
        else if (record.startedAtDesk) timeline.notice(id, 'warning', NO_DESK_ENV);
        const args = [
          `--settings=${places.settings}`,
          ...(opening.some((arg) => arg.startsWith('--permission-mode')) ? [] : ['--permission-mode=manual']),
          ...(record.model ? [`--model=${record.model}`] : []),
          ...[...record.args, ...opening, ...walled.args],
        ];
        const { cols, rows } = desk ?? SIZE;
        hosts.follow(
          id,
          runHost({ id, program: claude.path, args, cwd, env: { ...env, ...walled.env }, cols, rows }, places),
        );
        snapshots.begin(id);
        return saved;
      };
    },
    installedVersion: () => installed,
    onInstalled: (listener) => void listeners.push(listener),
  };
}
