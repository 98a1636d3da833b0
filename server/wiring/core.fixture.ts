import fs from 'node:fs';
import { onTestFinished, vi } from 'vitest';
import { OWNER, openAccess } from '../access/access.fixture.ts';
import { createRedactor } from '../guards/redactor.ts';
import { blankRecord } from '../sessions/records.ts';
import { mainCheckout } from '../workspace/checkout.ts';
import { wireCore } from './core.ts';
import { wireServices } from './services.ts';

/** Records what the core tells it, once that is stored. Like a host, it waits for each `waitId` until it is answered. */
function recordingAgent(db) {
  const waiting = new Set();
  const answers = [];
  const typed = [];
  const state = { phase: 'busy', draft: false, typing: null, deskAt: null, isIncompatible: false, steers: true };
  const agent = {
    state: () => state,
    isWaiting: (_, waitId) => waiting.has(waitId),
    answer: (_, waitId, answer) => db.afterCommit(() => waiting.delete(waitId) && answers.push({ waitId, ...answer })),
    send: (_, message) => db.afterCommit(() => typed.push(message)),
    hold() {},
    note() {},
    interrupt() {},
    kill() {},
    killCommands: vi.fn(),
    inspectCommands: (_, commands) => commands.map(() => ({ ports: [] })),
  };
  return { agent, waiting, answers, typed, state };
}

/** The real core over a scratch home, with one live session in the project `shop`, whose events the test supplies. */
export function openCore(config = {}, record = {}) {
  const { paths, settings, db, bus, log, home, published } = openAccess({
    claude: { path: '/nonexistent' },
    ...config,
  });
  vi.stubEnv('CLAUDE_CONFIG_DIR', undefined);
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const project = `${home}/shop`;
  fs.mkdirSync(project);
  const base = { paths, settings, db, bus, log };
  const services = wireServices(base, createRedactor(base));
  onTestFinished(services.estop.close);
  // Snapshots have their own tests, and would outlast this one's database.
  const changes = {
    ...services.changes,
    turnStarted: () => new Promise(() => {}),
    turnEnded() {},
    checkpoint() {},
    noteEarlyCall: vi.fn(),
  };
  const { agent, ...recorded } = recordingAgent(db);
  const chat = [];
  const notifyChat = vi.fn((notice) => db.afterCommit(() => chat.push(notice)));
  const core = wireCore(base, { ...services, changes }, agent, notifyChat);
  onTestFinished(core.stop);
  const id = 'session';
  core.records.save({
    ...{ ...blankRecord(), id, name: 'shop', ...mainCheckout(project), createdBy: OWNER },
    ...{ level: null, autoAllow: null, model: null, args: [], startedAtDesk: false, conversation: null, ...record },
  });
  db.run("INSERT INTO authorships VALUES (?, 'everyone', ?)", id, JSON.stringify({ authors: [OWNER], atDesk: false }));
  let lastSeq = 0;

  /** Dispatches an event, and returns the function that sends it again. */
  function emit(event) {
    const seq = ++lastSeq;
    if (event.waitId) recorded.waiting.add(event.waitId);
    const send = () => core.dispatch(id, event, seq);
    send();
    return send;
  }

  /** Opens Claude Code's dialog for a command, and returns the request's id. */
  function ask(command, input = {}) {
    const waitId = `wait-${lastSeq}`;
    const call = { tool: 'Bash', input: { command, ...input } };
    emit({ type: 'dialog.opened', turnId: 't', waitId, call, cwd: core.records.get(id).checkout, planning: false });
    return waitId;
  }

  const timeline = (type?: string) => core.history.events(OWNER, id).events.filter((one) => !type || one.type === type);
  return {
    ...core,
    ...recorded,
    ...{ agent, id, home, project, db, settings, published, chat, notifyChat, emit, ask, timeline },
    ...{ base, services, changes, events: core.timeline },
    policies: services.policies,
    audit: services.audit,
  };
}
