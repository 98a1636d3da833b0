import { EventEmitter, once } from 'node:events';
import { Refusal } from '../contract/errors.ts';
import type { Actor } from '../contract/rights.ts';
import type { TerminalKey } from '../contract/sessions.ts';
import type { Parts } from './parts.ts';

type Screen = { text: string; cols: number };

/** The Terminal tab. */
export type Screens = {
  screen(actor: Actor, id: string): Promise<Screen>;
  press(actor: Actor, id: string, key: TerminalKey): void;
};

const KEYS: Record<TerminalKey, string> = {
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  space: ' ',
  backspace: '\x7f',
  'ctrl-c': '\x03',
};
const PATIENCE_MS = 10_000;

export function createScreens({ rights, guards, redactor, records, hosts }: Parts): Screens {
  const screens = new EventEmitter().setMaxListeners(0);
  hosts.listen((id, heard) => heard.type === 'screen' && screens.emit(id, heard));

  function requireHost(actor: Actor, id: string, right: 'view' | 'terminal'): void {
    rights.require(actor, right);
    const { cwd, ended } = records.get(id);
    rights.require(actor, right, cwd);
    if (ended) throw new Refusal('conflict', 'The session has ended, so it has no terminal. Resume it first.');
  }

  return {
    async screen(actor, id) {
      requireHost(actor, id, 'view');
      if (!hosts.view(id)) return { text: '', cols: 80 };
      const shown = once(screens, id, { signal: AbortSignal.timeout(PATIENCE_MS) });
      hosts.send(id, { type: 'screen' });
      const [{ text, cols }] = await shown.catch(() => {
        throw new Refusal('unavailable', 'The terminal does not answer. Try again, or restart the session.');
      });
      return { text: redactor.redactScreen(text, cols), cols };
    },
    press(actor, id, key) {
      requireHost(actor, id, 'terminal');
      guards.audit.record({ actor, action: 'terminal.key', sessionId: id, detail: { key } });
      hosts.send(id, { type: 'key', data: KEYS[key] });
    },
  };
}
