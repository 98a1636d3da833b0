import { Refusal } from '../server/contract/errors.ts';
import type { TakeOver } from '../server/contract/sessions.ts';
import { escapeControls } from './output.ts';

export const TAKE_OVER_OPTION = [
  '--take-over',
  'end an idle Claude Code that has the conversation outside aipager',
] as const;
export const INTERRUPT_OPTION = ['--interrupt', 'with --take-over: also one that is at work'] as const;

/** Makes the call. While the conversation runs outside aipager, it asks whether to take over, and calls again. */
export async function offeringTakeOver<Result>(
  how: TakeOver,
  call: (how: TakeOver) => Promise<Result>,
): Promise<Result> {
  try {
    return await call(how);
  } catch (error) {
    if (!(error instanceof Refusal) || (error.code !== 'running_outside' && error.code !== 'busy_outside')) throw error;
    const interrupt = error.code === 'busy_outside';
    if (!process.stdin.isTTY || !process.stdout.isTTY)
      throw new Refusal(error.code, `${error.message}\nTo do that, add --take-over${interrupt ? ' --interrupt' : ''}.`);
    const { confirm } = await import('@clack/prompts');
    const message = `${escapeControls(error.message)} Text that was typed there and not sent is lost. Take over?`;
    if ((await confirm({ message, initialValue: false })) !== true)
      throw new Refusal(error.code, 'It runs on where it is.');
    return offeringTakeOver({ takeOver: true, interrupt }, call);
  }
}
