import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, afterEach, vi } from 'vitest';
import { PAYLOADS } from '../claude/payloads.fixture.ts';
import { createJournal } from './journal.ts';
import type { HostEvent } from './protocol.ts';
import { hostSession } from './session.ts';
import { openTerminal } from './terminal.ts';

vi.mock('node-pty', () => ({
  default: {
    spawn() {
      const listeners = [];
      return {
        onData: (listener) => listeners.push(listener),
        print: (data) => listeners.map((listener) => listener(data)),
      };
    },
  },
}));
// Fake timers do not reach this module's named exports.
vi.mock('node:timers/promises', () => ({ setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, ms)) }));

/** What draws each screen, by name, from `e2e/recorder/record.ts`. */
export const SCREENS: Record<string, string> = JSON.parse(
  fs.readFileSync(new URL('fixtures/screens.json', import.meta.url), 'utf8'),
);
export const DIALOGS = [
  'permission',
  'tall.permission',
  'parallelFirst',
  'parallelSecond',
  'question',
  'trustNo',
  'trustYes',
  'mcpList',
  'form',
  'login',
];
export const ENTER = '\r';
export const ESC = '\x1b';
/** The text in the box of the screens `draft` and `putBack`, and the prompt of the payload `promptOfMessage`. */
export const MESSAGE = { message: 'm1', text: 'Fix the menu', command: false };

const RESET = '\x1bc';
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-host-'));
afterEach(() => void vi.useRealTimers());
afterAll(() => fs.rmSync(folder, { recursive: true }));

export const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);

/** The host's real session and terminal copy on a fake clock. The test plays Claude Code, from recordings. */
export function openHost(bindings = {}) {
  vi.useRealTimers();
  vi.useFakeTimers();
  /** Writes `keybindings.json`, from the bindings of each context. */
  function bind(contexts: object): void {
    const bindings = Object.entries(contexts).map(([context, bindings]) => ({ context, bindings }));
    fs.writeFileSync(path.join(folder, 'keybindings.json'), JSON.stringify({ bindings }));
  }
  bind(bindings);
  const env = { CLAUDE_CONFIG_DIR: folder };
  const places = { control: '', hooks: '', spool: path.join(folder, 'spool.json') };
  const terminal = openTerminal({ id: 's', program: '', args: [], cwd: '', env, cols: 100, rows: 30, places });
  const events: HostEvent[] = [];
  /** All that reached Claude's keyboard, with the screen that the host had taken in by then. */
  const written: { data: string; screen: string }[] = [];
  /** Events and changes of phase, in the order in which the daemon hears them. */
  const sent: string[] = [];
  let printed = '';
  let screen = '';
  terminal.onDrawn(() => {
    screen = printed;
  });
  terminal.process.write = (data) => void written.push({ data, screen });
  const journal = createJournal(places.spool, ({ event }) => {
    events.push(event);
    sent.push(event.type);
  });
  const session = hostSession(terminal, journal, ({ phase }) => sent.push(phase));
  const eventsOf = (type: HostEvent['type']) => events.filter((event) => event.type === type);

  return {
    ...session,
    terminal,
    bind,
    written,
    sent,
    eventsOf,
    keys: () => written.map(({ data }) => data),
    spooled: () => JSON.parse(fs.readFileSync(places.spool, 'utf8')).map(({ event }) => event),
    /** Draws a screen, and lets the host look at it. */
    async show(name: string, ms = 50) {
      if (!SCREENS[name]) throw new Error(`No screen "${name}" is recorded.`);
      printed = name;
      terminal.process.print(RESET + SCREENS[name]);
      await pass(ms);
    },
    /** Runs a hook's command. `abandon` ends it, as Claude Code does when it no longer needs a response. */
    hook(payload: object) {
      const responses: object[] = [];
      let abandon = () => {};
      session.hook({
        payload,
        respond: (body) => responses.push(body),
        onAbandoned(listener) {
          abandon = listener;
        },
      });
      const { wait: id, origin } = eventsOf('hook').at(-1);
      const ends = () => eventsOf('settled').flatMap(({ wait, how }) => (wait === id ? [how] : []));
      return { id, origin, responses, ends, abandon };
    },
  };
}

export async function idleHost(screen = 'idle', bindings = {}) {
  const host = openHost(bindings);
  host.hook(PAYLOADS.start);
  await host.show(screen);
  return host;
}

export async function busyHost(bindings = {}) {
  const host = await idleHost('idle', bindings);
  host.hook(PAYLOADS.prompt);
  await host.show('busy');
  return host;
}

/** A host that has typed a message and pressed Enter, and has heard nothing since. */
export async function typingHost(text = MESSAGE.text) {
  const host = await idleHost();
  void host.type({ ...MESSAGE, text });
  await pass(0);
  await host.show('draft');
  return host;
}
