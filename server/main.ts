import { once } from 'node:events';
import { version } from '../package.json' with { type: 'json' };
import { createAccess } from './access/access.ts';
import { createPeople } from './access/people.ts';
import { type Bot, startBot } from './bot/bot.ts';
import { createNotificationChanger } from './bot/notification-settings.ts';
import { findPaths, makeFolders } from './config/paths.ts';
import { openSettings } from './config/settings.ts';
import type { Health } from './contract/control.ts';
import type { TunnelState } from './contract/system.ts';
import { createDrafts } from './drafts/drafts.ts';
import { createRedactor } from './guards/redactor.ts';
import { createHostedDriver } from './host/client/driver.ts';
import { createDownloads } from './http/downloads.ts';
import { createFrames } from './http/frames.ts';
import { createLive } from './http/live.ts';
import { openPort, type Port } from './http/port.ts';
import { approvalHandlers } from './http/routes/approvals.ts';
import { branchHandlers } from './http/routes/branches.ts';
import { changeHandlers } from './http/routes/changes.ts';
import { controlHandlers } from './http/routes/control.ts';
import { draftHandlers } from './http/routes/drafts.ts';
import { fileHandlers } from './http/routes/files.ts';
import { grantHandlers } from './http/routes/grants.ts';
import { guardHandlers } from './http/routes/guards.ts';
import { describeMe, meHandlers } from './http/routes/me.ts';
import { peopleHandlers } from './http/routes/people.ts';
import { policyHandlers } from './http/routes/policy.ts';
import { previewHandlers } from './http/routes/previews.ts';
import { searchHandlers } from './http/routes/search.ts';
import { sessionHandlers } from './http/routes/sessions.ts';
import { systemHandlers } from './http/routes/system.ts';
import { taskHandlers } from './http/routes/tasks.ts';
import { usageHandlers } from './http/routes/usage.ts';
import { serveControl, servePort } from './http/servers.ts';
import { createPolicyEditor } from './policy-files/editor.ts';
import { policyProblems } from './policy-files/lint.ts';
import { watchPolicyFiles } from './policy-files/watch.ts';
import { keepAwake } from './sessions/lifecycle/keep-awake.ts';
import { createPresence } from './sessions/presence.ts';
import { createBus } from './store/bus.ts';
import { openDatabase } from './store/database.ts';
import { lockHome } from './store/lock.ts';
import { openLog } from './store/log.ts';
import { startTunnel } from './tunnel/tunnel.ts';
import { createUpdates } from './updates/updates.ts';
import { wireContent } from './wiring/content.ts';
import { wireCore } from './wiring/core.ts';
import { wireServices } from './wiring/services.ts';

/** Sessions run on when the daemon stops. */
export type Daemon = { stop(): void; stopped: Promise<void> };

/** Builds the core and its adapters, and resolves once they answer. */
export async function startDaemon(): Promise<Daemon> {
  const paths = findPaths();
  makeFolders(paths);
  const settings = openSettings(paths);
  const unlock = lockHome(paths);
  const redactor = createRedactor({ paths, settings });
  const log = openLog(paths.logFile, redactor.redactValue);
  const db = openDatabase(paths.databaseFile);
  const bus = createBus(db, (error) => log.error({ err: error }, 'a subscriber failed'));
  const base = { paths, settings, db, bus, log };

  // The port, the tunnel and the bot start last, and are reached through functions until then.
  let port: Port | undefined;
  let bot: Bot | undefined;
  const services = wireServices(base, redactor);
  const { rights, policies, sandbox, policyJudge, changes, audit, codes, estop, switches } = services;
  const agent = createHostedDriver({ paths, db, log, dispatch: (...event) => core.dispatch(...event) });
  const core = wireCore(base, services, agent, (notice) => bot?.notify(notice));
  const { records, projects, sessions, sending, history, terminal, conversations, approvals, suggestions } = core;

  const people = createPeople({ paths, settings, db, bus, log, rights, audit });
  const access = createAccess({ paths, settings, db, bus, log, rights, audit });
  const presence = createPresence({ settings, rights, agent });
  const drafts = createDrafts({ db, bus, settings, rights });
  const updates = createUpdates({ paths, settings, bus, log, rights, audit });
  const changeNotifications = createNotificationChanger({ settings, bus, rights, audit });
  const inUse = { sandboxState: sandbox.state, projects: records.projects, suggestions };
  const editor = createPolicyEditor({ paths, settings, bus, rights, policies, audit, codes, ...inUse });
  const liveProjects = (): string[] => records.live().map(({ project }) => project);
  const portNumber = (): number => port?.number() ?? 0;
  const botHealth = (): Health => bot?.health() ?? { ok: false, detail: 'Starting.' };
  const problems = (): string[] =>
    [settings.problem(), port?.problem(), audit.problem(), ...policyProblems(policies, liveProjects())].flatMap(
      (problem) => problem ?? [],
    );

  const tunnelState = (): TunnelState => tunnel.state();
  const content = wireContent(base, services, {
    ...{ agent, records, conversations, timeline: core.timeline },
    tunnel: { state: tunnelState, openForPreview: (...wanted) => tunnel.openForPreview(...wanted) },
  });
  const { files, previews, search } = content;
  const downloads = createDownloads();
  const meOf = describeMe({ paths, settings, rights });
  const handlers = {
    ...meHandlers(meOf),
    ...sessionHandlers({
      redactor,
      sessions,
      sending,
      stopping: core.stopping,
      troubles: core.troubles,
      history,
      terminal,
      projects,
      conversations: search.conversations,
    }),
    ...fileHandlers({
      files,
      downloads,
      pictures: core.pictures,
      sendToChat: async (...file) => bot?.sendFile(...file),
    }),
    ...draftHandlers(drafts),
    ...previewHandlers(previews),
    ...searchHandlers(search),
    ...taskHandlers({ listTasks: core.listTasks, stopping: core.stopping }),
    ...approvalHandlers(approvals),
    ...grantHandlers(core.grants),
    ...usageHandlers(core.usage),
    ...changeHandlers({ changes, sessions, sending }),
    ...branchHandlers({ branches: core.branches, worktrees: core.worktrees, pullRequests: core.pullRequests }),
    ...policyHandlers({ rights, estop, editor, policyJudge }),
    ...peopleHandlers({ people, devices: access.devices }),
    ...guardHandlers({ estop, switches, codes, audit }),
    ...systemHandlers({ settings, rights, changeNotifications, updates, portNumber, botHealth, tunnelState }),
  };
  const frames = createFrames({ estop, sessions, history, approvals, meOf, problems });
  const live = createLive({ bus, log, settings, rights, redactor, access, presence, frames, drafts, problems });
  port = await openPort(settings, (number) => servePort({ log, redactor, access, live, downloads, handlers }, number));
  const tunnel = startTunnel({ paths, settings, bus, log, port: portNumber });
  bot = startBot({
    paths,
    settings,
    db,
    bus,
    log,
    rights,
    people,
    redactor,
    estop,
    changes,
    files,
    projects,
    sessions,
    sending,
    stopping: core.stopping,
    approvals,
    presence,
    tunnel,
  });
  for (const { id, launch } of records.live()) agent.attach(id, launch.at);
  await agent.reached();

  const stopping = new AbortController();
  const daemon = { portNumber, botHealth, problems, reload, stop: () => stopping.abort() };
  const forOwner = {
    ...handlers,
    ...controlHandlers({ paths, access, estop, projects, sessions, approvals, tunnel, daemon }),
  };
  const control = await serveControl({ paths, log, redactor, handlers: forOwner });
  const watches = [
    core.stop,
    settings.watch(),
    watchPolicyFiles({ bus, policies, projects: liveProjects }),
    keepAwake({ bus, log, sessions }).stop,
  ];

  async function reload(): Promise<void> {
    settings.refresh();
    await port?.follow();
    tunnel.reload();
    bot?.reload();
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
  log.info({ version, port: portNumber() }, 'started');

  async function shutDown(): Promise<void> {
    for (const stopWatching of watches) stopWatching();
    agent.close();
    await port?.close();
    await Promise.all([content.stop(), tunnel.stop()]);
    await bot?.stop();
    updates.close();
    estop.close();
    log.info('stopped');
    db.close();
    unlock();
    await control.close();
  }

  return { stop: daemon.stop, stopped: once(stopping.signal, 'abort').then(shutDown) };
}
