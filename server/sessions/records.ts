import * as z from 'zod';
import { SandboxState } from '../contract/decision.ts';
import { Refusal } from '../contract/errors.ts';
import { Level, Person } from '../contract/rights.ts';
import type { Base } from '../store/base.ts';
import { bodyRow } from '../store/json.ts';
import type { Seat } from '../walls/walls.ts';

/** What is stored of a session. Its id is ours, and stays through `/clear`, restarts and resumes. */
export const SessionRecord = z.object({
  id: z.string(),
  name: z.string(),
  cwd: z.string(),
  /** Null follows config.yaml. */
  level: Level.nullable(),
  autoAllow: z.boolean().nullable(),
  /** Rules from Always, for this session. */
  allow: z.array(z.string()),
  /** Passed as `--model`; null is Claude Code's default. */
  model: z.string().nullable(),
  /** The desk's flags for Claude Code. */
  args: z.array(z.string()),
  startedAtDesk: z.boolean(),
  launch: z.object({ at: z.number(), version: z.string(), sandbox: SandboxState, walls: z.unknown() }),
  conversation: z.object({ id: z.string(), transcript: z.string() }).nullable(),
  /** The key of the running turn. */
  turn: z.string().nullable(),
  activity: z.string().nullable(),
  usage: z.object({
    modelId: z.string().nullable(),
    model: z.string().nullable(),
    contextPercent: z.number().nullable(),
    costUsd: z.number(),
  }),
  changes: z.object({
    added: z.number(),
    removed: z.number(),
    branch: z.string().nullable(),
    checkout: z.string().nullable(),
  }),
  createdBy: Person,
  /** Names the request that started or resumed it, and its sender. */
  startKey: z.string().optional(),
  createdAt: z.number(),
  updatedAt: z.number(),
  ended: z.object({ reason: z.string(), failed: z.boolean() }).nullable(),
});
export type SessionRecord = z.infer<typeof SessionRecord>;

/** What a session has before it has run. */
export function blankRecord(): Pick<
  SessionRecord,
  'allow' | 'launch' | 'turn' | 'activity' | 'usage' | 'changes' | 'createdAt' | 'updatedAt' | 'ended'
> {
  return {
    allow: [],
    launch: { at: 0, version: '', sandbox: { state: 'off', warnings: [] }, walls: null },
    turn: null,
    activity: null,
    usage: { modelId: null, model: null, contextPercent: null, costUsd: 0 },
    changes: { added: 0, removed: 0, branch: null, checkout: null },
    createdAt: Date.now(),
    updatedAt: Date.now(),
    ended: null,
  };
}

export type Records = {
  all(): SessionRecord[];
  live(): SessionRecord[];
  find(id: string): SessionRecord | undefined;
  /** As `find`, but throws the 404. */
  get(id: string): SessionRecord;
  save(record: SessionRecord): SessionRecord;
  update(id: string, change: Partial<SessionRecord>): SessionRecord;
  remove(id: string): void;
  /** Reads them again, after a transaction was rolled back. */
  reload(): void;
  /** The session as the walls see it. */
  seat(record: SessionRecord): Seat;
  onChange(listener: (id: string) => void): void;
};

const Row = bodyRow(SessionRecord);

export function createRecords({ db, settings }: Base): Records {
  const load = (): Map<string, SessionRecord> =>
    new Map(db.all(Row, 'SELECT body FROM sessions').map((record) => [record.id, record]));
  const listeners: ((id: string) => void)[] = [];
  let records = load();

  function get(id: string): SessionRecord {
    const record = records.get(id);
    if (record) return record;
    throw new Refusal('not_found', 'There is no such session.');
  }

  function save(record: SessionRecord): SessionRecord {
    const sql = 'INSERT INTO sessions (id, body) VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body';
    db.run(sql, record.id, JSON.stringify(record));
    records.set(record.id, record);
    for (const listener of listeners) listener(record.id);
    return record;
  }

  return {
    all: () => [...records.values()],
    live: () => [...records.values()].filter(({ ended }) => !ended),
    find: (id) => records.get(id),
    get,
    save,
    update: (id, change) => save({ ...get(id), ...change }),
    remove(id) {
      db.run('DELETE FROM sessions WHERE id = ?', id);
      records.delete(id);
      for (const listener of listeners) listener(id);
    },
    reload() {
      records = load();
    },
    seat({ id, cwd, level, autoAllow, allow, startedAtDesk, launch }) {
      const { autonomy } = settings.get();
      return {
        id,
        workspace: cwd,
        level: level ?? autonomy.level,
        autoAllow: autoAllow ?? autonomy.auto_allow_sandboxed,
        allow,
        startedAtDesk,
        launched: launch.walls,
      };
    },
    onChange: (listener) => void listeners.push(listener),
  };
}
