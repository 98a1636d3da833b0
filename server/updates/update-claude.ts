import { execFile } from 'node:child_process';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { expandHome } from '../config/paths.ts';
import { readText } from '../config/private-file.ts';
import type { Config } from '../config/schema.ts';
import { messageOf } from '../contract/errors.ts';
import type { Ending } from './job-file.ts';
import { npm } from './npm.ts';

const PACKAGE = '@anthropic-ai/claude-code';
const Channel = z.object({ autoUpdatesChannel: z.enum(['latest', 'stable']) });

type Where = { config: Pick<Config, 'claude'>; home: string };

function claude({ config, home }: Where, argument: string, timeout: number): Promise<string> {
  const env = { ...process.env, AIPAGER_BOT_TOKEN: undefined };
  return new Promise((resolve, reject) => {
    const child = execFile(expandHome(config.claude.path, home), [argument], { env, timeout }, (error, out, err) => {
      const said = stripVTControlCharacters(`${out}\n${err}`)
        .trim()
        .split(/\s*\n\s*/)
        .slice(-3)
        .join(' ');
      if (error) reject(new Error(said.slice(0, 400) || error.message.trim()));
      else resolve(said);
    });
    child.stdin?.end();
  });
}

/** The installed version, even one too old to run sessions; null when it does not run. */
export async function claudeVersion(where: Where): Promise<string | null> {
  const said = await claude(where, '--version', 30_000).catch(() => '');
  return /\d+\.\d+\.\d+/.exec(said)?.[0] ?? null;
}

/** The newest version on the user's release channel. Anthropic publishes each to npm, however it is installed. */
export async function newestClaude(home: string): Promise<string> {
  return (await npm(['view', `${PACKAGE}@${channel(home)}`, 'version'], 50_000)).trim();
}

function channel(home: string): string {
  const file = path.join(process.env.CLAUDE_CONFIG_DIR || path.join(home, '.claude'), 'settings.json');
  try {
    return Channel.parse(JSON.parse(readText(file) ?? '')).autoUpdatesChannel;
  } catch {
    return 'latest';
  }
}

/** Leaves the work to Claude Code's own updater, which knows how it was installed. */
export async function updateClaude(where: Where, step: (text: string) => void): Promise<Ending> {
  const before = await claudeVersion(where);
  step('Running `claude update`');
  const said = await claude(where, 'update', 15 * 60_000).catch((error: unknown) => {
    throw new Error(`\`claude update\` failed: ${messageOf(error)}`);
  });
  step('Checking that it starts');
  const after = await claudeVersion(where);
  if (!after) return { state: 'failed', outcome: 'Claude Code no longer starts. Install it again; sessions run on.' };
  // A copy that a package manager owns says here how to update it.
  if (after === before) return { state: 'done', outcome: `Claude Code stays at ${after}. It said: ${said}` };
  return { state: 'done', outcome: `Updated Claude Code to ${after}. Running sessions get it when you restart them.` };
}
