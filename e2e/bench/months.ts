import fs from 'node:fs';
import path from 'node:path';
import { gitIn, line, makeGitDir } from '../../server/changes/git.ts';
import { createStoreQueues } from '../../server/changes/snapshots/queues.ts';
import { readOrCreateKey } from '../../server/config/private-file.ts';
import { START, signEntry } from '../../server/guards/audit/chain.ts';
import { stampOf } from '../../server/guards/audit/log-file.ts';
import { type Database, openDatabase } from '../../server/store/database.ts';
import { EVENTS_PER_TURN, storePast } from '../app/past.ts';
import { OWNER, type World } from '../harness/start-world.ts';

export const DAY_MS = 24 * 60 * 60_000;
export const DAYS = 90;
export const AUDIT_PER_SESSION = 100;
const TURNS = 250 / EVENTS_PER_TURN;
const PROJECTS = 10;

type Ended = { id: string; cwd: string; updatedAt: number };

/** Copies the first session's timeline, and adds the rows that its messages, calls and requests would have left. */
function storeRows(db: Database, { id, cwd, updatedAt }: Ended, index: number, first: string): void {
  const at = `${updatedAt} - 1000 * (${TURNS * EVENTS_PER_TURN} - id)`;
  const copy = `INSERT INTO events (session_id, key, position, rev, at, body)
    SELECT ?, key, ${at}, ${at} + ${index}, ${at}, body FROM events WHERE session_id = ? ORDER BY id`;
  if (id !== first) db.run(copy, id, first);
  const ofType = (type: string) => `FROM events WHERE session_id = ? AND body ->> 'type' = '${type}'`;
  const anyId = 'lower(hex(randomblob(16)))';
  db.run(`INSERT INTO messages SELECT ${anyId}, session_id, NULL, 'delivered', id, body, at ${ofType('message')}`, id);
  db.run(`INSERT INTO calls SELECT session_id, ${anyId}, 0, at, body ${ofType('tool')}`, id);
  db.run(
    `INSERT INTO approvals SELECT ${anyId}, session_id, key, 0, NULL, ?, at, body ${ofType('tool')} AND id % 4 = 0`,
    cwd,
    id,
  );
  const authorship = JSON.stringify({ authors: [OWNER], atDesk: false });
  db.run(`INSERT INTO authorships SELECT session_id, 'turn:' || ${anyId}, ? ${ofType('turn')}`, authorship, id);
}

/** Each turn has a snapshot and an edit of its own. They name the same few objects, so git has little to do. */
function storeSnapshots(db: Database, { id, cwd, updatedAt }: Ended, objects: { tree: string; blob: string }): void {
  const save = (turn: number): string => {
    const name = crypto.randomUUID();
    const content = JSON.stringify({ tree: objects.tree, unkept: {}, ignored: [`build/${id}-${turn}`] });
    db.run('INSERT INTO snapshots VALUES (?, ?, ?)', name, cwd, content);
    return name;
  };
  let last = save(0);
  db.run('INSERT INTO baselines VALUES (?, ?, ?, ?)', id, cwd, cwd, last);
  for (let turn = 1; turn <= TURNS; turn++) {
    const [atStart, atEnd] = [last, save(turn)];
    db.run(
      'INSERT INTO turn_snapshots VALUES (?, ?, ?, ?, ?, ?, ?)',
      id,
      `t${turn}`,
      turn,
      'Work',
      updatedAt,
      atStart,
      atEnd,
    );
    const after = { mode: '100644', id: objects.blob };
    const edit = { path: `src/${turn}.js`, before: null, after, status: 'added', isUnknown: false };
    db.run("INSERT INTO edits VALUES (?, ?, 'attributed', '[]')", id, `t${turn}`);
    db.run("INSERT INTO edits VALUES (?, ?, 'call', ?)", id, `t${turn}`, JSON.stringify([edit]));
    last = atEnd;
  }
}

async function makeStore(world: World, folder: string): Promise<{ tree: string; blob: string }> {
  const dir = createStoreQueues(world.paths.stateDir).dirOf(folder, 'snapshots');
  makeGitDir(dir, 'ref: refs/heads/main');
  const git = gitIn(dir, { env: { GIT_DIR: dir } });
  const blob = line(await git(['hash-object', '-w', '--stdin'], { input: 'text\n' }));
  return { blob, tree: line(await git(['mktree'], { input: `100644 blob ${blob}\tfile\n` })) };
}

function storeAudit(world: World, db: Database, sessions: Ended[]): void {
  const file = path.join(world.paths.stateDir, 'audit.jsonl');
  const key = readOrCreateKey(path.join(world.paths.stateDir, 'audit.key'));
  let head = START;
  for (const { id: sessionId, updatedAt } of sessions) {
    const lines = Array.from({ length: AUDIT_PER_SESSION }, (_, count) => {
      const detail = { tool: 'Bash', summary: `npm test -- cart-${count}`, verdict: 'allow', layer: 'sandbox' };
      const signed = signEntry(key, head, { at: updatedAt, actor: null, action: 'request.allowed', sessionId, detail });
      head = signed.link;
      return signed.line;
    });
    fs.appendFileSync(file, lines.join(''), { mode: 0o600 });
  }
  db.run('UPDATE audit_head SET seq = ?, mac = ?, stamp = ?', head.seq, head.mac, stampOf(file));
}

/** Stores ended sessions of 250 events and 100 audit entries each, spread evenly over 90 days and ten projects. */
export async function storeMonths(world: World, count: number): Promise<void> {
  const folders = Array.from({ length: PROJECTS }, (_, at) => world.makeProject(`project-${at}`));
  const sessions = Array.from({ length: count }, (_, at) => ({
    id: crypto.randomUUID(),
    name: `task-${at}`,
    cwd: folders[at % PROJECTS],
    activity: 'The cart now counts each item’s quantity.',
    updatedAt: Math.round(Date.now() - ((count - at) / count) * DAYS * DAY_MS),
  }));
  const newest = sessions.at(-1);
  storePast(
    world,
    sessions.map((session) => ({ ...session, turns: session === newest ? TURNS : 0 })),
  );
  const [objects] = await Promise.all(folders.map((folder) => makeStore(world, folder)));
  const db = openDatabase(world.paths.databaseFile);
  db.run('PRAGMA cache_size = -400000');
  db.transaction(() => {
    for (const [index, session] of sessions.entries()) {
      storeRows(db, session, index, newest.id);
      storeSnapshots(db, session, objects);
    }
    storeAudit(world, db, sessions);
  });
  db.close();
}
