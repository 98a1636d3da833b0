import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import pino from 'pino';
import { createRights } from '../../server/access/rights.ts';
import { createChanges } from '../../server/changes/changes.ts';
import { parseConfig } from '../../server/config/parse.ts';
import { findPaths } from '../../server/config/paths.ts';
import { LOCAL_OWNER } from '../../server/contract/rights.ts';
import { createBus } from '../../server/store/bus.ts';
import { openDatabase } from '../../server/store/database.ts';
import { type Figure, median, timed } from './figure.ts';

const FILES = 20_000;
const ROUNDS = 21;

const nameOf = (at: number) => `pkg${at % 40}/dir${at % 1000}/file${at}.ts`;
const source = (seed: string, lines: number) =>
  Array.from({ length: lines }, (_, at) => `export const value${at} = compute('${seed}', ${at});\n`).join('');

export default async function (): Promise<Figure[]> {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'changes-bench-')));
  try {
    return await measure(home, path.join(home, 'project'));
  } finally {
    fs.rmSync(home, { recursive: true });
  }
}

async function measure(home: string, cwd: string): Promise<Figure[]> {
  const env = { PATH: process.env.PATH, HOME: home };
  const git = (...args: string[]) => promisify(execFile)('git', args, { cwd, env });
  for (let at = 0; at < FILES; at++) {
    const file = path.join(cwd, nameOf(at));
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, source(`file ${at}`, 20));
    // git reads a file again while it is as new as the index, which would flatter us.
    fs.utimesSync(file, 1e9, 1e9);
  }
  await git('init', '-q');
  await git('add', '-A');
  await git(...'-c user.name=Bench -c user.email=bench@example.com -c gc.auto=0 commit -qm start'.split(' '));

  const config = parseConfig('', 'config.yaml');
  const db = openDatabase(path.join(home, 'bench.db'));
  const changes = createChanges({
    paths: findPaths(env),
    db,
    bus: createBus(db, console.error),
    log: pino({ level: 'warn' }),
    rights: createRights({ get: () => config }, home),
    pathChecks: { hidesContent: () => false, forbiddenIn: () => [] },
    redactor: { redact: (text) => text },
    audit: { record() {} },
  });
  const [owner, session] = [
    { ...LOCAL_OWNER, via: 'app' as const },
    { id: 'bench', project: cwd, checkout: cwd },
  ];
  await changes.begin(session);

  /** Runs a turn that adds lines to files, and gives the time of the snapshot at its end. */
  async function turn(id: string, files: number[], lines: number) {
    await changes.turnStarted(session, id);
    for (const at of files) fs.appendFileSync(path.join(cwd, nameOf(at)), source(`${id} ${at}`, lines));
    return timed(() => changes.turnEnded(session, id));
  }

  const [snapshots, statuses] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const ten = Array.from({ length: 10 }, (_, at) => round * 10 + at);
    snapshots.push(await turn(`turn ${round}`, ten, 5));
    statuses.push(await timed(() => git('status', '--porcelain')));
  }

  const many = Array.from({ length: 300 }, (_, at) => at * 61);
  await turn('large', many, 67);
  const range = { scope: 'turn' as const, turn: 'large' };
  const { files } = await changes.index(owner, session, range);
  if (files.length !== many.length) throw new Error(`The index lists ${files.length} files.`);
  const indexes = [];
  for (let round = 0; round < ROUNDS; round++) indexes.push(await timed(() => changes.index(owner, session, range)));
  const everyDiff = await timed(async () => {
    for (const file of files) await changes.diff(owner, session, { ...range, ...file });
  });

  return [
    {
      what: 'snapshot after a ten-file turn in a 20,000-file repository',
      ours: median(snapshots),
      baseline: median(statuses),
      baselineName: 'git status',
      unit: 'ms',
      target: { atMost: 3 },
    },
    {
      what: 'index of a 300-file, 20,100-line turn',
      ours: median(indexes),
      baseline: everyDiff,
      baselineName: 'loading its 300 diffs',
      unit: 'ms',
      target: { atMost: 0.1 },
    },
  ];
}
