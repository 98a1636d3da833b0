import { EventEmitter, once } from 'node:events';
import * as z from 'zod';
import { Refusal } from '../contract/errors.ts';
import type { Actor } from '../contract/rights.ts';
import type { KeyPress, TerminalKey, TerminalScreen } from '../contract/sessions.ts';
import type { Parts } from './parts.ts';

/** The Terminal tab. */
export type Screens = {
  screen(actor: Actor, id: string): Promise<TerminalScreen>;
  press(actor: Actor, id: string, press: KeyPress): void;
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
const IdRow = z.object({ id: z.string() });

export function createScreens({ db, rights, guards, redactor, records, hosts }: Parts): Screens {
  const screens = new EventEmitter().setMaxListeners(0);
  hosts.listen((id, heard) => heard.type === 'screen' && screens.emit(id, heard));

  function requireHost(actor: Actor, id: string, right: 'view' | 'terminal'): void {
    rights.require(actor, right);
    const { cwd, ended } = records.get(id);
    rights.require(actor, right, cwd);
    if (ended) throw new Refusal('conflict', 'The session has ended, so it has no terminal. Resume it first.');
  }

  const openRequests = (sessionId: string): string[] =>
    db.all(IdRow, 'SELECT id FROM approvals WHERE session_id = ? AND open ORDER BY id', sessionId).map(({ id }) => id);

  return {
    async screen(actor, id) {
      requireHost(actor, id, 'view');
      if (!hosts.view(id)) return { text: '', cols: 80, requests: [] };
      // Read before the screen, so that none is newer than the text.
      const requests = openRequests(id);
      const shown = once(screens, id, { signal: AbortSignal.timeout(PATIENCE_MS) });
      hosts.send(id, { type: 'screen' });
      const [{ text, cols }] = await shown.catch(() => {
        throw new Refusal('unavailable', 'The terminal does not answer. Try again, or restart the session.');
      });
      return { text: redactor.redactScreen(text, cols), cols, requests };
    },
    press(actor, id, { key, requests: seen }) {
      requireHost(actor, id, 'terminal');
      const open = openRequests(id);
      // One request fewer counts too: the next one's dialog has taken its place.
      if (seen && open.length > 0 && seen.join() !== open.join()) {
        throw new Refusal('conflict', 'Claude is asking something new, so the key was not pressed. Read it first.');
      }
      guards.audit.record({ actor, action: 'terminal.key', sessionId: id, detail: { key } });
      hosts.send(id, { type: 'key', data: KEYS[key] });
    },
  };
}
