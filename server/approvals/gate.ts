import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentDriver } from '../claude/driver.ts';
import type { AgentEvent } from '../claude/events.ts';
import type { Decision, ToolCall } from '../contract/decision.ts';
import type { Audit } from '../guards/audit/audit.ts';
import type { Gate } from '../sessions/dispatch.ts';
import type { ReportFailure } from '../sessions/failures.ts';
import type { SandboxedCommands } from '../sessions/sandboxed-commands.ts';
import type { Calls } from '../sessions/timeline/calls.ts';
import type { Snapshots } from '../sessions/turns/snapshots.ts';
import type { WritePeriods } from '../sessions/turns/write-periods.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import type { Asking } from './ask.ts';
import { asDecided, type CallJudge, denialText, pendingCallOf } from './judge/pending-call.ts';
import type { Requests } from './requests.ts';
import type { AnswerSender } from './send-answer.ts';

type GateDeps = Pick<Infrastructure, 'db' | 'settings' | 'log'> & {
  audit: Pick<Audit, 'checking'>;
  agent: AgentDriver;
  calls: Calls;
  commands: Pick<SandboxedCommands, 'start'>;
  snapshots: Snapshots;
  periods: WritePeriods;
  judge: CallJudge;
  requests: Requests;
  asking: Asking;
  sender: AnswerSender;
  reportFailure: ReportFailure;
};

/** A huge folder's snapshot, or the check of a huge audit log, must not use up the time that a host gives the gate. */
const SNAPSHOT_MS = 15_000;
/** The words that the model said before a call can arrive just after it. */
const LATE_WORDS_MS = 200;

/** Every tool call passes here before it runs. */
export function createGate(deps: GateDeps): Gate {
  const { db, settings, log, agent, calls, snapshots, judge, requests, asking, sender, reportFailure } = deps;

  function decide(id: string, event: AgentEvent<'tool.requested'>, judged?: Decision): void {
    const { callId, waitId, agentType } = event;
    const byPolicy = judged ?? judge.byPolicy(pendingCallOf(id, event));
    const call = asDecided(pendingCallOf(id, event), byPolicy);
    const { decision, needsCode } = judge.withGuards(call, { decision: byPolicy, callId, agentType });
    calls.add(id, { ...call, id: callId, wait: waitId }, decision);
    if (!agent.isWaiting(id, waitId)) return;
    if (needsCode) {
      // It waits here and not in Claude Code's dialog, where a key would get around the code.
      asking.aboutCall(call, { id: waitId, stage: 'gate', decision, callId, agentType });
      agent.hold(id, waitId);
    } else {
      const reason = decision.verdict === 'deny' ? denialText(decision) : decision.reason;
      // After a No at a cost cap, a denial alone would let Claude try again, and each try costs.
      const ending = decision.layer === 'cost_cap' && decision.verdict === 'deny' ? { endsTurn: true } : {};
      if (decision.verdict === 'allow') deps.commands.start(id, call);
      agent.answer(id, waitId, { decision: decision.verdict, reason, leavesSandbox: byPolicy.sentOutside, ...ending });
    }
  }

  /** What a call that may write has to wait for: a snapshot, and the model's last words, which the injection guard reads. */
  function prerequisites(id: string, call: ToolCall, { verdict }: Decision): Promise<unknown>[] {
    const first = snapshots.underway(id);
    const giveUp = (): Promise<unknown> =>
      sleep(SNAPSHOT_MS, null, { ref: false }).then(
        () => snapshots.underway(id) === first && snapshots.noteEarlyCall(id),
      );
    const snapshot = first ? Promise.race([first, giveUp()]) : verdict === 'allow' && deps.periods.beforeCall(id, call);
    const actsOnWords = ['ask', 'block'].includes(settings.get().security.injection_guard.action);
    return [...(snapshot ? [snapshot] : []), ...(actsOnWords ? [sleep(LATE_WORDS_MS)] : [])];
  }

  return {
    judgeCall(id, event) {
      const { waitId } = event;
      const call = pendingCallOf(id, event);
      if (sender.resume(waitId, call)) return;
      const decision = judge.byPolicy(call);
      const mayWrite = decision.verdict !== 'deny' && decision.risk !== 'low' && agent.isWaiting(id, waitId);
      const first = mayWrite ? prerequisites(id, call, decision) : [];
      const checking = decision.verdict !== 'deny' && agent.isWaiting(id, waitId) && deps.audit.checking();
      if (checking) first.push(Promise.race([checking, sleep(SNAPSHOT_MS, null, { ref: false })]));
      if (first.length === 0) return decide(id, event, decision);
      Promise.all(first)
        .then(() => agent.isWaiting(id, waitId) && !requests.find(waitId) && db.transaction(() => decide(id, event)))
        .catch((error) => reportFailure(id, event, error))
        // The denial has gone out, and only its notice could not be stored.
        .catch((error) => log.error({ err: error }, 'could not store a notice'));
    },
    recordUngated(id, event) {
      for (const { callId, call: refused } of event.calls) {
        if (calls.find(id, callId)) continue;
        const call = pendingCallOf(id, { ...event, call: refused });
        const decision = judge.byPolicy(call);
        if (decision.verdict === 'deny' && decision.layer !== 'cost_cap')
          calls.add(id, { ...call, id: callId, wait: '' }, judge.withGuards(call, { decision, callId }).decision);
      }
    },
  };
}
