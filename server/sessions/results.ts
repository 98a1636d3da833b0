import type { PayloadOf } from '../../hook/payloads.ts';
import { contextReply, NO_OPINION } from '../../hook/replies.ts';
import { keyOf } from './authors.ts';
import { isOpen } from './calls.ts';
import { watchForInjection } from './injection.ts';
import type { Parts } from './parts.ts';
import { clip, resultText } from './preview.ts';

type Result = PayloadOf<'PostToolUse'> | PayloadOf<'PostToolUseFailure'>;

/** How Claude Code words a refusal of its own, or one from its dialog. */
const REFUSED = /denied|rejected|doesn't want|hook error/i;
const NO_DAEMON = 'Denied, because aipager was not running.';

/** Records how each tool call ended. */
export function followResults(parts: Parts): void {
  const { guards, walls, redactor, timeline, hosts, calls, snapshots } = parts;

  function ran(id: string, payload: Result, wait?: string): void {
    const { tool_use_id: toolUseId, tool_name: tool, tool_input: input } = payload;
    const succeeded = payload.hook_event_name === 'PostToolUse';
    const result = succeeded ? payload.tool_response : payload.error;
    const text = resultText(result);
    const isAwaited = wait !== undefined && hosts.isWaiting(id, wait);
    const issued = isAwaited ? guards.receipts.issue({ sessionId: id, toolUseId, tool, input, result }) : null;
    const before = calls.shown(id, toolUseId);
    const blockedHosts = typeof input.command === 'string' ? walls.blockedHosts(text) : [];
    calls.show(id, toolUseId, {
      state: succeeded ? 'done' : payload.is_interrupt ? 'interrupted' : 'failed',
      output: clip(text, redactor.redact),
      receipt: issued?.receipt,
      blockedHosts: blockedHosts.length > 0 ? blockedHosts : undefined,
    });
    if (before && typeof input.command === 'string' && before.input.command !== input.command) {
      timeline.notice(
        id,
        'warning',
        'Another hook changed a command after it was checked. This is what ran:',
        input.command,
      );
    }
    // What an edit returns is the model's own text, and the file around it, which the model is not shown.
    watchForInjection(parts, id, keyOf(payload), text);
    if (before?.decision.risk !== 'low') snapshots.recount(id);
    if (wait) hosts.send(id, { type: 'reply', wait, body: issued ? contextReply(issued.context) : NO_OPINION });
  }

  function batched(id: string, { tool_calls }: PayloadOf<'PostToolBatch'>): void {
    for (const { tool_use_id, tool_response } of tool_calls) {
      const { state, output } = calls.shown(id, tool_use_id) ?? {};
      // This event runs in the background, so the turn's end may have closed the call first.
      if (!state || (!isOpen(state) && (state !== 'interrupted' || output !== undefined))) continue;
      const text = clip(resultText(tool_response), redactor.redact);
      calls.show(id, tool_use_id, {
        state: state === 'asked' || REFUSED.test(text) ? 'denied' : 'failed',
        output: text,
      });
    }
  }

  hosts.listen((id, heard) => {
    if (heard.type === 'exit' || heard.type === 'lost') {
      for (const call of calls.open(id)) calls.show(id, call.id, { state: 'interrupted' });
    } else if (heard.type === 'settled' && heard.how !== 'replied') {
      const call = calls.open(id).find(({ wait }) => wait === heard.wait);
      if (call)
        calls.show(
          id,
          call.id,
          heard.how === 'timeout' ? { state: 'denied', output: NO_DAEMON } : { state: 'interrupted' },
        );
    } else if (heard.type === 'hook') {
      const { payload } = heard;
      const name = payload.hook_event_name;
      if (name === 'PostToolUse' || name === 'PostToolUseFailure') ran(id, payload, heard.wait);
      else if (name === 'PostToolBatch') batched(id, payload);
    }
  });
}
