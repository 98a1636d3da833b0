import { findPaths, type Paths } from '../../server/config/paths.ts';
import { openSettings } from '../../server/config/settings.ts';
import { messageOf, Refusal } from '../../server/contract/errors.ts';
import { requireSound } from '../../server/store/damage.ts';
import { daemonStatus } from '../daemon.ts';
import { type Check, type CheckContext, type Finding, failed, ok } from './check.ts';
import { claudeLogin, claudeSettings, claudeVersion, hooks, screen } from './claude.ts';
import { address, daemon, service } from './daemon.ts';
import { database } from './database.ts';
import { fileModes } from './file-modes.ts';
import { links } from './links.ts';
import { outsideHooks } from './outside.ts';
import { rules, sandbox } from './policy.ts';
import { projects } from './projects.ts';
import { pythonAipager } from './python-aipager.ts';
import { shell } from './shell.ts';
import { botToken, polling } from './telegram.ts';

const CHECKS: Record<string, Check> = {
  Database: database,
  Daemon: daemon,
  Service: service,
  Shell: shell,
  'Same name': pythonAipager,
  Projects: projects,
  'Claude Code': claudeVersion,
  Login: claudeLogin,
  Screen: screen,
  Hooks: hooks,
  'Claude settings': claudeSettings,
  'Outside sessions': outsideHooks,
  Sandbox: sandbox,
  Rules: rules,
  'Bot token': botToken,
  Chat: polling,
  Address: address,
};

type NamedFinding = Finding & { name: string };

async function run(name: string, check: () => ReturnType<Check>): Promise<NamedFinding> {
  try {
    return { name, ...(await check()) };
  } catch (error) {
    return { name, ...failed(messageOf(error)) };
  }
}

function damageOf(paths: Paths): string | null {
  try {
    requireSound(paths);
    return null;
  } catch (error) {
    return error instanceof Refusal ? error.message : `${paths.databaseFile} cannot be read: ${messageOf(error)}`;
  }
}

/** Runs every check. Only broken settings keep the others from running, since they name what to check. */
export async function runChecks(): Promise<NamedFinding[]> {
  const paths = findPaths();
  // First, because the hook check makes the folders private.
  const modes = await run('File modes', () => fileModes(paths));
  let context: CheckContext;
  try {
    const config = openSettings(paths).get();
    context = { paths, config, damage: damageOf(paths), daemon: await daemonStatus().catch(() => null) };
  } catch (error) {
    return [{ name: 'Settings', ...failed(`${messageOf(error)}\nThe other checks need the settings.`) }, modes];
  }
  const ofLinks = links(context).catch((error: unknown) => [{ name: 'Links', ...failed(messageOf(error)) }]);
  const others = await Promise.all(Object.entries(CHECKS).map(([name, check]) => run(name, () => check(context))));
  return [{ name: 'Settings', ...ok(paths.configFile) }, modes, ...others, ...(await ofLinks)];
}
