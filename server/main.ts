import { once } from 'node:events';
import { version } from '../package.json' with { type: 'json' };
import { createAccess } from './access/access.ts';
import { createPeople } from './access/people.ts';
import { createRights } from './access/rights.ts';
import { createApprovals } from './approvals/approvals.ts';
import { startBot } from './bot/bot.ts';
import { createChanges } from './changes/changes.ts';
import { findPaths, makeFolders } from './config/paths.ts';
import { openSettings } from './config/settings.ts';
import { createGuards } from './guards/guards.ts';
import { createRedactor } from './guards/redactor.ts';
import type { Core } from './http/core.ts';
import { openPort, type Port } from './http/port.ts';
import { serveControl } from './http/servers.ts';
import { keepAwake } from './sessions/awake.ts';
import { createNotificationSettings } from './sessions/notifications.ts';
import { createParts, type Needs } from './sessions/parts.ts';
import { createPresence } from './sessions/presence.ts';
import { createSessions } from './sessions/sessions.ts';
import { createBus } from './store/bus.ts';
import { openDatabase } from './store/database.ts';
import { lockHome } from './store/lock.ts';
import { openLog } from './store/log.ts';
import { startTunnel } from './tunnel/tunnel.ts';
import { createUpdates } from './updates/updates.ts';
import { createRulebook } from './walls/rulebook.ts';
import { createWalls } from './walls/walls.ts';

/** Sessions run on when the daemon stops. */
export type Daemon = { stop(): void; stopped: Promise<void> };

function openNeeds(): Needs & { unlock(): void } {
  const paths = findPaths();
  makeFolders(paths);
  const settings = openSettings(paths);
  const unlock = lockHome(paths);
  const redactor = createRedactor({ paths, settings });
  const log = openLog(paths.logFile, redactor.redactValue);
  const bus = createBus((error) => log.error({ err: error }, 'a listener failed'));
  const base = {
    paths,
    settings,
    log,
    bus,
    redactor,
    db: openDatabase(paths.databaseFile),
    rights: createRights(settings, paths.home),
  };
  const walled = { ...base, walls: createWalls(base) };
  const guarded = { ...walled, guards: createGuards(walled) };
  return { ...guarded, changes: createChanges(guarded), unlock };
}

/** Builds the core and its adapters, and resolves once they answer. */
export async function startDaemon(): Promise<Daemon> {
  const needs = openNeeds();
  const { log, bus, settings, guards, walls } = needs;
  const parts = createParts(needs);
  const { hosts, records } = parts;
  const workspaces = (): string[] => records.live().map(({ cwd }) => cwd);
  const people = createPeople(needs);
  const sessions = createSessions(parts);
  const inner = { ...needs, people, sessions, approvals: createApprovals(parts), presence: createPresence(parts) };

  let port: Port | undefined;
  const asked = new AbortController();
  const problems = (): string[] =>
    [settings.problem(), port?.problem(), guards.audit.problem(), ...walls.problems(workspaces())].flatMap(
      (problem) => problem ?? [],
    );
  // The tunnel and the bot start only once the port is held.
  const core: Core = {
    ...inner,
    access: createAccess(needs),
    rulebook: createRulebook({
      ...inner,
      frequent: inner.approvals.frequent,
      workspaces: () => sessions.all().map(({ cwd }) => cwd),
    }),
    notifications: createNotificationSettings(needs),
    updates: createUpdates(needs),
    tunnel: { url: () => tunnel.url(), state: () => tunnel.state(), health: () => tunnel.health() },
    bot: { health: () => bot.health() },
    port: () => port?.number() ?? 0,
    problems,
    reload,
    stop: () => asked.abort(),
  };
  port = await openPort(core);
  const tunnel = startTunnel(core);
  const bot = startBot(core);
  for (const { id } of records.live()) hosts.follow(id);
  await hosts.reached();
  const control = await serveControl(core);
  const watches = [settings.watch(), walls.watch(workspaces), keepAwake(core).stop];

  async function reload(): Promise<void> {
    settings.refresh();
    await port?.follow();
    tunnel.reload();
    bot.reload();
    bus.publish({ type: 'changed', topic: 'people' });
  }

  settings.onChange((now, before) => {
    const problem = settings.problem();
    if (problem) log.warn(problem);
    if (now.miniapp.port !== before.miniapp.port) void reload();
  });
  // A failure in one corner, such as a full disk under a timer, must not take every session's gate away.
  for (const event of ['uncaughtException', 'unhandledRejection'])
    process.on(event, (error) => log.error({ err: error }, event));
  log.info({ version, port: core.port() }, 'started');

  async function shutDown(): Promise<void> {
    for (const stopWatching of watches) stopWatching();
    hosts.close();
    await port?.close();
    await tunnel.stop();
    await bot.stop();
    core.updates.close();
    guards.close();
    log.info('stopped');
    needs.db.close();
    needs.unlock();
    await control.close();
  }

  return { stop: core.stop, stopped: once(asked.signal, 'abort').then(shutDown) };
}
