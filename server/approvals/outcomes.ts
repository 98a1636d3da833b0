import { NO_OPINION } from '../../hook/replies.ts';
import type { Outcome } from '../contract/approvals.ts';
import { LOCAL_OWNER } from '../contract/rights.ts';
import type { Settlement } from '../host/protocol.ts';
import type { Gatekeeping } from './release.ts';
import type { Request } from './store.ts';

const DESK = { ...LOCAL_OWNER, via: 'desk' } as const;
const YES: Outcome = { result: 'allowed', by: DESK };
const NO: Outcome = { result: 'denied', by: DESK };

/** Closes each request with what really became of it, and corrects that when later events know better. */
export function followOutcomes({ hosts, calls, requests }: Gatekeeping): void {
  /** A denial that was on its way has had its effect, however the wait ended. */
  function unanswered({ given }: Request, note: string): Outcome {
    return given?.outcome.result === 'denied' ? given.outcome : { result: 'withdrawn', by: null, note };
  }

  function outcomeOf(request: Request, how: Settlement): Outcome {
    if (how === 'desk_yes') return YES;
    if (how === 'desk_no' && request.stage !== 'gate') return NO;
    return how === 'replied' && request.given ? request.given.outcome : unanswered(request, 'Claude stopped waiting.');
  }

  function correct(request: Request, outcome: Outcome): void {
    const { id: wait, sessionId, outcome: before } = request.approval;
    if (before?.result === outcome.result) return;
    requests.close(request, outcome);
    // After an answer in the terminal, the hook is left running.
    if (!before) hosts.send(sessionId, { type: 'reply', wait, body: NO_OPINION });
  }

  /** A call that came to no result was refused, though its dialog may have left the screen as if by a Yes. */
  function refused(id: string, callId: string): void {
    const request = requests.about(id, callId);
    const outcome = request?.approval.outcome;
    if (!request || calls.shown(id, callId)?.state !== 'denied') return;
    if (!outcome || outcome.by?.via === 'desk')
      correct(request, request.given?.outcome.result === 'denied' && !outcome ? request.given.outcome : NO);
  }

  hosts.listen((id, heard) => {
    if (heard.type === 'settled') {
      const request = requests.find(heard.wait);
      if (request && !request.approval.outcome) requests.close(request, outcomeOf(request, heard.how));
    } else if (heard.type === 'exit' || heard.type === 'lost') {
      for (const request of requests.open(id)) {
        // A host that was killed may have passed an allow on, with no time left to say so.
        const passedOn = heard.type === 'lost' ? request.given?.outcome : undefined;
        requests.close(request, passedOn ?? unanswered(request, 'The session ended.'));
      }
    } else if (heard.type === 'hook') {
      const { payload } = heard;
      if (payload.hook_event_name === 'PostToolUse' || payload.hook_event_name === 'PostToolUseFailure') {
        const request = requests.about(id, payload.tool_use_id);
        if (request) correct(request, YES);
      } else if (payload.hook_event_name === 'PostToolBatch') {
        for (const { tool_use_id } of payload.tool_calls) refused(id, tool_use_id);
      }
    }
  });
}
