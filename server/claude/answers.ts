import {
  contextReply,
  dialogReply,
  formReply,
  gateReply,
  type HookReply,
  NO_OPINION,
  promptReply,
  refusedPrompt,
  stopping,
} from '../../hook/replies.ts';
import { asksToEscape, type ToolCall, type ToolInput, withEscape } from '../contract/decision.ts';
import type { AgentAnswer } from './driver.ts';
import type { AgentEvent } from './events.ts';

/** An answer in the form that the event's hook takes. A dialog before the first prompt has none: the host presses keys. */
export function replyTo(event: AgentEvent, answer: AgentAnswer): HookReply | { trust: boolean; items?: string[] } {
  if (event.type === 'trust.requested' || event.type === 'menu.opened')
    return answer.decision === 'allow' ? { trust: true, items: answer.items } : { trust: false };
  if (event.type === 'form.requested' && answer.decision !== 'none')
    return answer.decision === 'allow' ? formReply('accept', answer.values) : formReply('decline');
  const withContext = event.type === 'turn.started' ? promptReply : contextReply;
  if (answer.decision === 'none') return answer.context ? withContext(answer.context) : NO_OPINION;
  if (event.type === 'turn.started' && answer.decision === 'deny') return refusedPrompt(answer.reason);
  if (event.type === 'tool.finished' || event.type === 'turn.started') return NO_OPINION;
  if (answer.decision === 'deny' && answer.endsTurn && event.type === 'tool.requested')
    return stopping(gateReply('deny', answer.reason), answer.reason);
  const updatedInput = 'call' in event ? answeredInput(event.call, answer) : undefined;
  if (event.type !== 'dialog.opened') return gateReply(answer.decision, answer.reason ?? '', updatedInput);
  return dialogReply(
    answer.decision === 'allow' ? { behavior: 'allow', updatedInput } : { behavior: 'deny', message: answer.reason },
  );
}

/** The input with which the call goes on. Claude Code takes a plan as approved only when the allow repeats its input. */
function answeredInput(call: ToolCall, answer: Exclude<AgentAnswer, { decision: 'none' }>): ToolInput | undefined {
  if (answer.leavesSandbox && answer.decision !== 'deny' && !asksToEscape(call)) return withEscape(call).input;
  if (answer.decision !== 'allow') return undefined;
  if (answer.answers) return { ...call.input, answers: answer.answers };
  return answer.byPerson && call.tool === 'ExitPlanMode' ? call.input : undefined;
}
