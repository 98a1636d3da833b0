import { Refusal } from '../../server/contract/errors.ts';
import type { TakeOver } from '../../server/contract/sessions.ts';
import { confirm } from '../kit/index.ts';

export const UNSENT_TEXT = 'Text that was typed there and not sent is lost.';

/** Makes the call. While the conversation runs outside aipager, it asks whether to take over. Null after a No. */
export async function offeringTakeOver<Result>(
  call: (how: TakeOver) => Promise<Result>,
  how: TakeOver = {},
): Promise<Result | null> {
  try {
    return await call(how);
  } catch (error) {
    if (!(error instanceof Refusal) || (error.code !== 'running_outside' && error.code !== 'busy_outside')) throw error;
    const interrupt = error.code === 'busy_outside';
    const action = interrupt ? 'Interrupt and take over' : 'Take over';
    const isAgreed = await confirm({
      title: 'Take over?',
      text: `${error.message} ${UNSENT_TEXT}`,
      action,
      danger: true,
    });
    return isAgreed ? offeringTakeOver(call, { takeOver: true, interrupt }) : null;
  }
}
