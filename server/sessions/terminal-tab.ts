import type { Rights } from '../access/rights.ts';
import type { AgentDriver } from '../claude/driver.ts';
import { isLoginScreen } from '../claude/terminal/known-dialogs.ts';
import { Refusal } from '../contract/errors.ts';
import type { Actor } from '../contract/rights.ts';
import type { TerminalInput, TerminalScreen } from '../contract/terminal.ts';
import type { Audit } from '../guards/audit/audit.ts';
import type { Estop } from '../guards/estop.ts';
import type { Redactor } from '../guards/redactor.ts';
import type { Records } from './records.ts';

export type TerminalTab = {
  screen(actor: Actor, id: string): Promise<TerminalScreen>;
  press(actor: Actor, id: string, input: TerminalInput): void;
  /** When a session last got a key or a text from here, or 0. */
  usedAt(id: string): number;
};

type TerminalTabDeps = {
  rights: Rights;
  audit: Audit;
  redactor: Redactor;
  estop: Pick<Estop, 'state'>;
  agent: AgentDriver;
  records: Records;
  openRequestIds(sessionId: string): string[];
};

/** A `!` line passes no gate, and any key may be the one that submits it. */
export function refuseKeysInEstop(estop: Pick<Estop, 'state'>): void {
  if (estop.state().engaged)
    throw new Refusal(
      'conflict',
      'The e-stop is engaged, so the terminal takes no keys. Resume in the app, or with `aipager estop resume`.',
    );
}

export function createTerminalTab({
  rights,
  audit,
  redactor,
  estop,
  agent,
  records,
  openRequestIds,
}: TerminalTabDeps): TerminalTab {
  const usedAt = new Map<string, number>();

  function requireLive(actor: Actor, id: string, right: 'view' | 'terminal'): void {
    rights.require(actor, right);
    const { project, ended } = records.get(id);
    rights.require(actor, right, project);
    if (ended) throw new Refusal('conflict', 'The session has ended, so it has no terminal. Resume it first.');
  }

  return {
    async screen(actor, id) {
      requireLive(actor, id, 'view');
      if (!agent.state(id)) return { text: '', cols: 80, requests: [] };
      // Read before the screen, so that none is newer than the text.
      const requests = openRequestIds(id);
      const { text, cols } = await agent.screen(id).catch(() => {
        throw new Refusal('unavailable', 'The terminal does not answer. Try again, or restart the session.');
      });
      const needsLogin = agent.state(id)?.phase === 'dialog' && isLoginScreen(text);
      return { text: redactor.redactScreen(text, cols), cols, requests, needsLogin };
    },
    press(actor, id, { key, text = '', requests: seen }) {
      requireLive(actor, id, 'terminal');
      refuseKeysInEstop(estop);
      const open = openRequestIds(id);
      // One request fewer counts too: the next one's dialog has taken its place.
      if (seen && open.length > 0 && seen.join() !== open.join())
        throw new Refusal(
          'conflict',
          `Claude is asking something new, so the ${key ? 'key was not pressed' : 'text was not typed'}. Read it first.`,
        );
      if (!agent.state(id)) throw new Refusal('unavailable', 'The session is not connected at the moment. Try again.');
      // The text may be a password or a code.
      const detail = key ? { key } : { characters: [...text].length };
      audit.record({ actor, action: key ? 'terminal.key' : 'terminal.text', sessionId: id, detail });
      usedAt.set(id, Date.now());
      if (key) agent.press(id, key);
      else agent.paste(id, text);
    },
    usedAt: (id) => usedAt.get(id) ?? 0,
  };
}
