import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { createRights } from '../access/rights.ts';
import { findPaths } from '../config/paths.ts';
import { openSettings } from '../config/settings.ts';
import { createWalls } from './walls.ts';

export const bash = (command, more = {}) => ({ tool: 'Bash', input: { command, ...more } });
export const read = (file_path) => ({ tool: 'Read', input: { file_path } });
export const write = (file_path) => ({ tool: 'Write', input: { file_path, content: 'x' } });
export const fetchOf = (url) => ({ tool: 'WebFetch', input: { url, prompt: 'x' } });

export function scratchFolder() {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'walls-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  return root;
}

/** Real walls over a scratch home that holds the trusted repository `shop`. */
export function openShop(config = {}, { root = scratchFolder(), env: more = {} } = {}) {
  const home = `${root}/home/dev`;
  const workspace = `${home}/shop`;
  const env = { PATH: process.env.PATH, HOME: home, AIPAGER_HOME: `${home}/.aipager`, ...more };
  const paths = findPaths(env);

  /** Writes text, or JSON, to a path in the workspace; a name that ends in / makes a folder. */
  function put(name, content: unknown = 'hello\n') {
    const file = path.resolve(workspace, name.replace(/^~/, home));
    fs.mkdirSync(name.endsWith('/') ? file : path.dirname(file), { recursive: true });
    const raw = typeof content === 'string' || content instanceof Buffer;
    if (!name.endsWith('/')) fs.writeFileSync(file, raw ? content : JSON.stringify(content));
    return file;
  }

  put('.git/HEAD', 'ref: refs/heads/main\n');
  put('~/.claude.json', { projects: { [workspace]: { hasTrustDialogAccepted: true } } });
  put(paths.configFile, { version: 1, ...config });
  const settings = openSettings(paths);
  const rights = createRights(settings, home);
  const published = [];
  const bus = { publish: (event) => published.push(event) };
  const walls = createWalls({ paths, settings, rights, bus }, env);

  /** Launches a session, and gives the function that judges its calls. */
  async function open(own = {}) {
    const { level, auto_allow_sandboxed: autoAllow } = settings.get().autonomy;
    const planned = { id: 's1', workspace, level, autoAllow, allow: [], startedAtDesk: false, ...own };
    const launch = await walls.launch(planned, env);
    const seat = { ...planned, launched: JSON.parse(JSON.stringify(launch.record)) };
    const judge = (call, { role = 'owner', ...turn } = {}) =>
      walls.judge(typeof call === 'string' ? bash(call) : call, {
        seat,
        cwd: seat.workspace,
        role: rights.roles().get(role),
        typedAtDesk: false,
        estop: false,
        ...turn,
      });
    return { seat, launch, judge, verdict: (call, turn?) => judge(call, turn).verdict };
  }

  function configure(next) {
    put(paths.configFile, { version: 1, ...next });
    settings.refresh();
  }

  return { root, home, workspace, env, paths, settings, rights, bus, published, walls, put, open, configure };
}
