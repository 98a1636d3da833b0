import * as z from 'zod';
import { SandboxState } from '../contract/decision.ts';
import { Refusal } from '../contract/errors.ts';
import { Grant } from '../contract/grants.ts';
import { Level, Person } from '../contract/rights.ts';
import { PullRequestSummary, Session, Trouble } from '../contract/sessions.ts';
import { Checklist } from '../contract/timeline.ts';
import type { SessionPolicyContext } from '../policy-files/policies.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { CountRow, jsonColumn } from '../store/json.ts';
import { transactionalMap } from '../store/transactional-map.ts';
import type { ProjectCheckout } from '../workspace/checkout.ts';
import { KeptForLaunch } from './lifecycle/kept.ts';

/** What is stored of a session. Its id is ours, and stays through `/clear`, restarts and resumes. */
const StoredSession = z.object({
  id: z.string(),
  name: z.string(),
  /** The checkout. */
  cwd: z.string(),
  launchedIn: z.string().optional(),
  /** The branch that this checkout's branch was started from, and the same for the checkouts that Claude has left. */
  base: z.string().optional(),
  bases: z.record(z.string(), z.string().nullable()).optional(),
  subagentWorktrees: z.array(z.string()).optional(),
  /** Messages wait while a new worktree is `preparing`. */
  worktreeState: z.enum(['preparing', 'failed', 'removed']).optional(),
  /** The commit that the branch was at when it was last merged. */
  mergedAt: z.string().optional(),
  /** `told` names the failure that the chat has been told of. */
  pullRequest: PullRequestSummary.extend({ told: z.string().optional() }).optional(),
  /** What Claude is to be told with its next prompt. */
  notes: z.array(z.string()).optional(),
  /** Null follows config.yaml. */
  level: Level.nullable(),
  autoAllow: z.boolean().nullable(),
  /** Rules from Always, for this session. */
  allow: z.array(z.string()),
  /** Folders and hosts that were allowed for this session. */
  grants: z.array(Grant).default([]),
  ...KeptForLaunch.shape,
  /** `walls` is the sandbox's record of the launch. */
  launch: z.object({ at: z.number(), version: z.string(), sandbox: SandboxState, walls: z.unknown() }),
  conversation: z.object({ id: z.string(), transcript: z.string() }).nullable(),
  /** The key of the running turn. */
  turn: z.string().nullable(),
  /** The running turn's answer, while one of the user's hooks may still turn it down. */
  pendingAnswer: z.object({ text: z.string(), at: z.number(), isLate: z.boolean() }).nullable().default(null),
  /** The message that began the running turn, or the one before. */
  promptId: z.string().optional(),
  /** Messages that were typed during a turn, and are not known to have been read yet. */
  joining: z.array(z.string()).default([]),
  lastTurn: z.object({ id: z.string(), outcome: Session.shape.lastTurn.unwrap(), wasCut: z.boolean() }).optional(),
  trouble: Trouble.nullable().default(null),
  checklist: Checklist.default([]),
  /** How far the transcript has been read: its last turn, and the place in the timeline that its last line has. */
  transcriptRead: z.object({ offset: z.number(), turnId: z.string(), position: z.number() }).optional(),
  activity: z.string().nullable(),
  /** Where the main turn's last `cd` has led. */
  shellFolder: z.string().optional(),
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
    /** The top of its git work tree, which sessions in different subfolders share. */
    checkout: z.string().nullable(),
  }),
  createdBy: Person,
  /** Names the request that started or resumed it, and its sender. */
  startKey: z.string().optional(),
  createdAt: z.number(),
  updatedAt: z.number(),
  ended: z.object({ reason: z.string(), failed: z.boolean() }).nullable(),
});
export type SessionRecord = Omit<z.infer<typeof StoredSession>, 'cwd'> & ProjectCheckout;

/** A record as JSON of its own. */
export const SessionRecord = StoredSession.omit({ cwd: true }).extend({ project: z.string(), checkout: z.string() });

/** What a session has before it has run. */
export function blankRecord(): Pick<
  SessionRecord,
  | 'allow'
  | 'grants'
  | 'launch'
  | 'turn'
  | 'pendingAnswer'
  | 'joining'
  | 'trouble'
  | 'checklist'
  | 'activity'
  | 'usage'
  | 'changes'
  | 'createdAt'
  | 'updatedAt'
  | 'ended'
> {
  return {
    allow: [],
    grants: [],
    launch: { at: 0, version: '', sandbox: { state: 'off', warnings: [] }, walls: null },
    turn: null,
    pendingAnswer: null,
    joining: [],
    trouble: null,
    checklist: [],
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
  /** The projects of all sessions, the latest first. */
  projects(): string[];
  find(id: string): SessionRecord | undefined;
  /** As `find`, but throws the 404. */
  get(id: string): SessionRecord;
  save(record: SessionRecord): SessionRecord;
  update(id: string, change: Partial<SessionRecord>): SessionRecord;
  remove(id: string): void;
  policyContext(record: SessionRecord): SessionPolicyContext;
  /** The number of the agent's last stored event. Each launch numbers its events afresh. */
  lastSeq(id: string): number;
  noteSeq(id: string, seq: number): void;
  resetSeq(id: string): void;
  onChange(listener: (id: string) => void): void;
};

/** A daemon of the first format that is still running when a command migrates the database stores no project. */
const Row = z
  .object({ project: z.string().nullable(), body: jsonColumn(StoredSession) })
  .transform(
    ({ project, body: { cwd, ...body } }): SessionRecord => ({ ...body, project: project ?? cwd, checkout: cwd }),
  );

export function createRecords({ db, settings }: Pick<Infrastructure, 'db' | 'settings'>): Records {
  const records = transactionalMap<SessionRecord>(db);
  for (const record of db.all(Row, 'SELECT project, body FROM sessions')) records.set(record.id, record);
  const listeners: ((id: string) => void)[] = [];

  function get(id: string): SessionRecord {
    const record = records.get(id);
    if (record) return record;
    throw new Refusal('not_found', 'There is no such session.');
  }

  function save(record: SessionRecord): SessionRecord {
    const { project, checkout: cwd, ...body } = record;
    const sql = `INSERT INTO sessions (id, project, body) VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET project = excluded.project, body = excluded.body`;
    db.run(sql, record.id, project, JSON.stringify({ ...body, cwd }));
    records.set(record.id, record);
    for (const listener of listeners) listener(record.id);
    return record;
  }

  return {
    all: () => [...records.values()],
    live: () => [...records.values()].filter(({ ended }) => !ended),
    projects() {
      const latestFirst = [...records.values()].sort((a, b) => b.updatedAt - a.updatedAt);
      return [...new Set(latestFirst.map(({ project }) => project))];
    },
    find: (id) => records.get(id),
    get,
    save,
    update: (id, change) => save({ ...get(id), ...change }),
    remove(id) {
      db.run('DELETE FROM sessions WHERE id = ?', id);
      records.set(id, undefined);
      for (const listener of listeners) listener(id);
    },
    policyContext(record) {
      const {
        id,
        project,
        checkout,
        launchedIn,
        subagentWorktrees,
        level,
        autoAllow,
        allow,
        grants,
        startedAtDesk,
        launch,
      } = record;
      const { autonomy } = settings.get();
      const own = { level: level ?? autonomy.level, autoAllow: autoAllow ?? autonomy.auto_allow_sandboxed };
      return {
        id,
        project,
        checkout,
        launchedIn,
        subagentWorktrees,
        ...own,
        allow,
        grants,
        startedAtDesk,
        launchRecord: launch.walls,
      };
    },
    lastSeq: (id) => db.get(CountRow, 'SELECT host_seq AS count FROM sessions WHERE id = ?', id) ?? 0,
    noteSeq: (id, seq) => void db.run('UPDATE sessions SET host_seq = max(host_seq, ?) WHERE id = ?', seq, id),
    resetSeq: (id) => void db.run('UPDATE sessions SET host_seq = 0 WHERE id = ?', id),
    onChange: (listener) => void listeners.push(listener),
  };
}
