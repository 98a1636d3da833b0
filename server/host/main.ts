import fs from 'node:fs';
import net from 'node:net';
import { type HookCall, serveHooks } from '../../hook/endpoint.ts';
import { serveHookLines } from '../../hook/line-endpoint.ts';
import { awaitSpec } from './await-spec.ts';
import { machineListeners } from './command-processes.ts';
import { VimStatus } from './envelope.ts';
import { createJournal } from './journal.ts';
import { exposeServers } from './ports/expose.ts';
import { sharePorts } from './ports/share.ts';
import { killProcesses } from './processes.ts';
import { type FromHost, PROTOCOL, ToHost } from './protocol.ts';
import { hostSession } from './session.ts';
import { openTerminal } from './terminal.ts';
import { rememberGroups } from './tracing/group-memory.ts';
import { type Wire, wire } from './wire.ts';

/** Time for Claude to save its conversation and exit, and for the daemon to store the last events. */
const GRACE_MS = 2000;

const spec = await awaitSpec();
const { control, hooks, hookLines, servers, spool } = spec.places;
removeSockets();

let daemon: Wire<FromHost> | undefined;
let status: unknown;
let ending = false;
let exited = false;

const shared = await sharePorts(spec);
const terminal = openTerminal({ ...spec, env: { ...spec.env, ...shared?.env } });
if (servers) exposeServers(servers, shared?.commands, () => machineListeners(spec.id, terminal.process.pid, !shared));
const journal = createJournal(spool, (numbered) => daemon?.send({ type: 'event', ...numbered }));
const session = hostSession(terminal, journal, (view) => daemon?.send({ type: 'view', view }));
const { keyboard, waits, menus, desks } = session;
const groups = rememberGroups(spec.id, terminal.process.pid, spec.places.groups);
terminal.onDrawn(groups.lookSoon);

function hook(call: HookCall): void {
  groups.lookSoon();
  session.hook(call);
}

if (hookLines) serveHookLines(hookLines, hook);
serveHooks(hooks, {
  hook,
  status(payload) {
    status = payload;
    terminal.noteVimMode(VimStatus.safeParse(payload).data?.vim.mode);
    daemon?.send({ type: 'status', payload });
  },
});
net
  .createServer((socket) => {
    const peer: Wire<FromHost> = wire(socket, ToHost, (message) => handleMessage(message, peer));
  })
  .listen(control, journal.reserve);

function handleMessage(message: ToHost, peer: Wire<FromHost>): unknown {
  switch (message.type) {
    case 'daemon':
      return acceptDaemon(peer);
    case 'ack':
      journal.acknowledge(message.seq);
      return exited && journal.unacknowledged().length === 0 && exitHost();
    case 'reply':
      waits.reply(message.wait, message.body);
      return menus.reply(message.wait, message.body);
    case 'hold':
      return waits.hold(message.wait);
    case 'note':
      return session.note(message.text);
    case 'type':
      return session.type(message);
    case 'key':
      return keyboard.press(message.data, 'app');
    case 'screen':
      return peer.send({ type: 'screen', text: terminal.text(), cols: terminal.process.cols });
    case 'interrupt':
      return session.interrupt();
    case 'halt':
      session.halt();
      killSessionCommands();
      return peer.send({ type: 'halted' });
    case 'end':
      return end();
    case 'desk':
      return exited || desks.attach(peer, message.cols, message.rows);
    case 'input':
      return keyboard.press(message.data, 'desk');
    case 'resize':
      return exited || desks.resize(message.cols, message.rows);
  }
}

function acceptDaemon(peer: Wire<FromHost>): void {
  if (daemon !== peer) daemon?.socket.destroy();
  daemon = undefined;
  const view = session.view();
  const waiting = [...waits.open(), ...menus.open()];
  const backlog = [...new Set([...waiting.map(({ numbered }) => numbered), ...journal.unacknowledged()])];
  backlog.sort((a, b) => a.seq - b.seq);
  daemon = peer;
  peer.send({ type: 'hello', protocol: PROTOCOL, backlog, waiting: waiting.map(({ id }) => id), view });
  if (status) peer.send({ type: 'status', payload: status });
}

function killSessionCommands(): void {
  killProcesses(spec.id, { claude: terminal.process.pid, remembered: groups.remembered() });
}

function end(): void {
  if (ending || exited) return;
  ending = true;
  // Commands go first: once Claude has gone, those with an emptied environment could not be traced to it.
  killSessionCommands();
  terminal.process.kill('SIGTERM');
  setTimeout(() => exited || terminal.process.kill('SIGKILL'), GRACE_MS);
}

function removeSockets(): void {
  for (const socket of [control, hooks, hookLines, servers]) if (socket) fs.rmSync(socket, { force: true });
}

function exitHost(): never {
  removeSockets();
  groups.forget();
  process.exit(0);
}

terminal.process.onExit(async ({ exitCode, signal = 0 }) => {
  killProcesses(spec.id, { remembered: groups.remembered() });
  await terminal.flushed();
  exited = true;
  const wasChosen = menus.exited();
  if (!ending) desks.reportExit(signal ? 128 + signal : exitCode);
  journal.add({ type: 'exit', code: exitCode, signal, asked: ending || wasChosen, screen: terminal.text() });
  setTimeout(() => {
    journal.spool();
    exitHost();
  }, GRACE_MS);
});
for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, end);
