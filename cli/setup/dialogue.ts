import * as clack from '@clack/prompts';
import { Refusal } from '../../server/contract/errors.ts';
import { inert, say } from '../output.ts';

/** How setup talks: with prompts on a terminal, and in plain lines to a script. */
export type Dialogue = {
  isInteractive: boolean;
  tell(...lines: string[]): void;
  done(text: string): void;
  warn(text: string): void;
  /** `otherwise` is what Enter answers, and what a script gets unasked. */
  confirm(question: string, otherwise: boolean): Promise<boolean>;
  secret(question: string): Promise<string>;
  end(text: string): void;
};

const SCRIPTED: Dialogue = {
  isInteractive: false,
  tell: say,
  done: say,
  warn: (text) => void process.stderr.write(`${inert(text)}\n`),
  confirm: async (_, otherwise) => otherwise,
  secret: (question) => Promise.reject(new Refusal('bad_input', `There is no terminal to ask on: ${question}`)),
  end: say,
};

function given<Value>(answer: Value | symbol): Value {
  if (typeof answer === 'symbol') throw new Refusal('failed', 'Setup was cancelled. Run `aipager setup` to go on.');
  return answer;
}

export function openDialogue(isInteractive: boolean): Dialogue {
  if (!isInteractive) return SCRIPTED;
  clack.intro('aipager setup');
  return {
    isInteractive,
    tell: (...lines) => clack.log.message(inert(lines.join('\n'))),
    done: (text) => clack.log.success(inert(text)),
    warn: (text) => clack.log.warn(inert(text)),
    confirm: async (message, initialValue) =>
      given<boolean>(await clack.confirm({ message: inert(message), initialValue })),
    secret: async (message) => given<string>(await clack.password({ message })),
    end: (text) => clack.outro(inert(text)),
  };
}
