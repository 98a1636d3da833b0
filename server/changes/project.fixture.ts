import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import pino from 'pino';
import { onTestFinished, vi } from 'vitest';
import { createRights } from '../access/rights.ts';
import { parseConfig } from '../config/parse.ts';
import { findPaths } from '../config/paths.ts';
import { createBus } from '../store/bus.ts';
import { openDatabase } from '../store/database.ts';
import { mainCheckout } from '../workspace/checkout.ts';
import { createChanges } from './changes.ts';

export const OWNER = { id: 0, name: 'Owner', via: 'app' };
export const DEVELOPER = { id: 2, name: 'Developer', via: 'app' };
export const VIEWER = { id: 3, name: 'Viewer', via: 'app' };

const CONFIG = 'telegram: { allowed_users: [{ id: 2, role: developer }, { id: 3, role: viewer }] }';

export const numbered = (count, change = {}) =>
  Array.from({ length: count }, (_, index) => `${change[index + 1] ?? `line ${index + 1}`}\n`).join('');

/** A folder with these files, committed unless `git` is `empty` or `none`, and a session about to begin in it. */
export function project(files = {}, { git: state = 'committed', folder = '', redact = (text) => text } = {}) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'changes-')));
  const [home, root] = ['home', 'project'].map((name) => path.join(scratch, name));
  for (const dir of [home, path.join(root, folder)]) fs.mkdirSync(dir, { recursive: true });
  fs.writeFileSync(path.join(home, '.gitconfig'), '[user]\nname = Tester\nemail = tester@example.com\n');
  for (const name of Object.keys(process.env).filter((each) => /^(GIT|XDG)_/.test(each))) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', home);
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    fs.rmSync(scratch, { recursive: true });
  });

  const sh = (command) => execFileSync('sh', ['-ec', command], { cwd: root, stdio: 'pipe' }).toString().trimEnd();
  const write = (contents) => {
    for (const [name, content] of Object.entries(contents)) {
      const file = path.join(root, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      if (content === null) fs.rmSync(file, { recursive: true });
      else fs.writeFileSync(file, content);
    }
  };
  write(files);
  if (state !== 'none') sh('git init -q -b main');
  if (state === 'committed') sh('git add -A && git commit -q --allow-empty -m start');

  const config = parseConfig(CONFIG, 'config.yaml');
  const hidden = new Set();
  const audit = [];
  const db = openDatabase(':memory:');
  const deps = {
    paths: findPaths({ HOME: home }),
    db,
    bus: createBus(db, () => {}),
    log: pino({ level: process.env.LOG_LEVEL ?? 'silent' }),
    rights: createRights({ get: () => config }, home),
    pathChecks: {
      hidesContent: (_workspace, file) => hidden.has(path.relative(root, file)),
      isRestrictedFolder: () => false,
      forbiddenIn: () => [],
      forbiddenInStored: () => [],
    },
    audit: { record: (entry) => audit.push(entry) },
    redactor: { redact },
  };
  const changes = createChanges(deps);
  onTestFinished(changes.stop);
  const session = { id: 'session', ...mainCheckout(path.join(root, folder)) };
  let turns = 0;
  const index = (range = {}) => changes.index(OWNER, session, { scope: 'session', ...range });

  /** Writes these files, or runs this command, as one of Claude's calls or as a background task. */
  function call(work, cause = 'call', turnId?) {
    // Files are stamped by a coarse clock, so the call begins well after the last snapshot and well before its writes.
    execFileSync('sleep', ['0.03']);
    changes.writing.open(session.id, 'work', { cause, turnId, from: Date.now() - 15 });
    if (typeof work === 'string') sh(work);
    else write(work);
    changes.writing.close(session.id, 'work');
  }

  return {
    ...{ call, scratch, home, root, sh, write, hidden, audit, deps, changes, session, index },
    read: (name) => (fs.existsSync(path.join(root, name)) ? fs.readFileSync(path.join(root, name), 'utf8') : null),
    /** Runs a turn that writes these files, or runs this command. Returns its id. */
    async turn(work) {
      const id = `turn-${++turns}`;
      await changes.turnStarted(session, id);
      call(work);
      await changes.turnEnded(session, id);
      return id;
    },
    listed: async (range) => (await index(range)).files.map((f) => `${f.status} ${f.path} +${f.added} -${f.removed}`),
    diff: (file, range = {}) => changes.diff(OWNER, session, { scope: 'session', ...range, path: file }),
    revert: (request = {}, actor = OWNER) => changes.revert(actor, session, request),
  };
}
