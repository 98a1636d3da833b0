import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { findPaths, type Paths } from '../config/paths.ts';
import { openSettings } from '../config/settings.ts';
import { withoutBotToken } from '../config/token.ts';

const TIMEOUT_MS = 60_000;

/**
 * Starts an unpacked version on a copy of the settings, with no bot, tunnel, links or sessions.
 * Gives the reason if it does not come up and serve the app, or else null.
 */
export async function trialStart(packageDir: string, paths: Paths): Promise<string | null> {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-trial-'));
  try {
    const env = { ...withoutBotToken(process.env), AIPAGER_HOME: scratch };
    const trial = findPaths(env);
    const port = await freePort();
    if (fs.existsSync(paths.configFile)) fs.copyFileSync(paths.configFile, trial.configFile);
    openSettings(trial).edit(
      { set: ['miniapp', 'enabled'], value: false },
      { set: ['miniapp', 'port'], value: port },
      { set: ['machines'], value: undefined },
      { set: ['hub'], value: undefined },
    );
    return await watchStart(packageDir, env, port);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

async function watchStart(packageDir: string, env: NodeJS.ProcessEnv, port: number): Promise<string | null> {
  const child = spawn(process.execPath, [path.join(packageDir, 'dist/cli/main.js'), 'start'], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  const ended = Promise.all([text(child.stderr), once(child, 'close')]);
  let serves = false;
  while (!serves && child.exitCode === null && child.signalCode === null) {
    await sleep(200);
    serves = await fetch(`http://127.0.0.1:${port}/`).then(
      (page) => page.ok,
      () => false,
    );
  }
  child.kill('SIGKILL');
  const lines = (await ended)[0].trim().split('\n');
  if (serves) return null;
  return (lines.find((line) => /^\w*Error\b/.test(line)) ?? lines.at(-1))?.slice(0, 300) || 'it never answered';
}

async function freePort(): Promise<number> {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = z.object({ port: z.number() }).parse(server.address());
  await once(server.close(), 'close');
  return port;
}
