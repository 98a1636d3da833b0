import fs from 'node:fs';
import path from 'node:path';
import { pythonConfigFiles } from './python-aipager.ts';

const USUAL = 'bot-token';
const BESIDE_PYTHON = 'node-bot-token';

/**
 * Users of the Python program called aipager save its token as `bot-token` too. If that program came first, which a
 * missing database shows, ours gets another name, so that we neither replace its token nor poll its bot.
 */
export function findTokenFile(configDir: string, databaseFile: string): string {
  // The lock file outlasts a database that is lost.
  const hasRun = [databaseFile, path.join(path.dirname(databaseFile), 'daemon.lock')].some(fs.existsSync);
  const isUsualTaken =
    fs.existsSync(path.join(configDir, BESIDE_PYTHON)) || (!hasRun && pythonConfigFiles(configDir).length > 0);
  return path.join(configDir, isUsualTaken ? BESIDE_PYTHON : USUAL);
}

/** Makes the choice of the other name last once there is a database. An empty file counts as no token. */
export function reserveTokenFile(file: string): void {
  if (path.basename(file) === BESIDE_PYTHON && !fs.existsSync(file)) fs.appendFileSync(file, '', { mode: 0o600 });
}
