import type { DescribeCall } from '../approvals/card/subject.ts';
import { denialText, type PendingCall, pendingCallOf } from '../approvals/judge/pending-call.ts';
import type { Requests } from '../approvals/requests.ts';
import type { AgentEvent } from '../claude/events.ts';
import { sizeOf } from '../config/read-bytes.ts';
import type { Decision } from '../contract/decision.ts';
import type { Redactor } from '../guards/redactor.ts';
import type { HooksDriver, OutsideSource } from '../host/outside/driver.ts';
import type { RunningClaude } from '../host/outside/running.ts';
import type { SoleWriter } from '../sessions/lifecycle/sole-writer.ts';
import { digestOf } from '../sessions/timeline/calls.ts';
import { previewInput } from '../sessions/timeline/preview.ts';
import type { FinalAnswers } from './final-answers.ts';
import type { OutsideJudge } from './judge.ts';
import { nameOf } from './name.ts';
import type { GatedCall, Relay } from './relay.ts';
import type { Senders } from './senders.ts';

type OutsideDispatchDeps = {
  redactor: Redactor;
  driver: HooksDriver;
  senders: Senders;
  soleWriter: Pick<SoleWriter, 'holderOf'>;
  judge: OutsideJudge;
  requests: Requests;
  describeCall: DescribeCall;
  relay: Relay;
  finalAnswers: FinalAnswers;
};

type Gated = GatedCall & Pick<PendingCall, 'sessionId' | 'by' | 'tool'> & { digest: string };

const RECENT_CALLS = 100;

/** What happens on each event of a session outside. Whatever is not denied or relayed is left to Claude Code. */
export function createOutsideDispatch(deps: OutsideDispatchDeps): (source: OutsideSource, event: AgentEvent) => void {
  const { redactor, driver, senders, soleWriter, judge, requests, relay, finalAnswers } = deps;
  let gated: Gated[] = [];

  /** Returns the decision, unless that has denied the call. */
  function denyIfForbidden(call: PendingCall, waitId: string): Decision | undefined {
    const decision = judge.byPolicy(call);
    if (decision.verdict !== 'deny') return decision;
    const endsTurn = decision.layer === 'estop';
    driver.answer(call.sessionId, waitId, { decision: 'deny', reason: denialText(decision), endsTurn });
    judge.withGuards(call, { decision });
    return undefined;
  }

  function gate({ sessionId, transcript }: OutsideSource, event: AgentEvent<'tool.requested'>): void {
    const call = pendingCallOf(sessionId, event);
    if (!denyIfForbidden(call, event.waitId)) return;
    const passed = { sessionId, by: call.by, tool: call.tool, digest: digestOf(call.input), callId: event.callId };
    gated = [...gated.slice(1 - RECENT_CALLS), { ...passed, at: Date.now(), offset: sizeOf(transcript) }];
  }

  /** A dialog does not name its call, and another hook may have rewritten its input. */
  function gatedAs({ sessionId, by, tool, input }: PendingCall, transcript: string): GatedCall {
    const taken = relay.callIds();
    const candidates = gated.filter((one) => one.sessionId === sessionId && one.by === by && one.tool === tool);
    const digest = digestOf(input);
    const found = candidates.findLast((one) => one.digest === digest && !taken.includes(one.callId));
    gated = gated.filter((one) => one !== found);
    return found ?? { at: candidates.at(-1)?.at ?? Date.now(), offset: sizeOf(transcript) };
  }

  function ask(source: OutsideSource, claude: RunningClaude | undefined, event: AgentEvent<'dialog.opened'>): void {
    const { sessionId, transcript } = source;
    const { waitId: id, agentType: agent } = event;
    const call = pendingCallOf(sessionId, event);
    const judged = denyIfForbidden(call, id);
    if (!judged || !claude) return;
    const { decision, needsCode } = judge.withGuards(call, { decision: judged });
    const { subject, digest } = deps.describeCall(call);
    const shown = { tool: call.tool, input: previewInput(call.input, redactor.redact), subject, agent, authors: [] };
    const state = { decision, reason: decision.reason, needsCode, revision: 0, createdAt: Date.now(), outcome: null };
    const approval = { id, sessionId, sessionName: nameOf(claude), ...shown, ...state };
    const { callId, at, offset } = gatedAs(call, transcript);
    requests.announce({ approval, stage: 'outside', project: claude.cwd, callId: null, digest, pendingAnswer: null });
    requests.pendingCalls.set(id, call);
    driver.hold(sessionId, id);
    relay.follow(id, { callId, at, offset, claude, transcript, inSubagent: event.agentId !== undefined });
  }

  /** Plain `claude --resume` has opened a conversation that a session of ours is writing. */
  function refuseSecondWriter({ sessionId, conversationId }: OutsideSource, waitId = ''): void {
    const name = soleWriter.holderOf(conversationId)?.name;
    if (name === undefined) return;
    const reason = `This conversation is running under aipager, as ${name}, and two writers would split it. Exit, and join it with: aipager session ${JSON.stringify(name)}`;
    driver.answer(sessionId, waitId, { decision: 'deny', reason });
  }

  return (source, event) => {
    const sender = senders.note(source);
    // Nobody attends a script, and it would hang for as long as a request waits.
    const claude = sender?.runsIn === 'script' ? undefined : sender;
    if ((event.type === 'turn.started' || event.type === 'tool.requested') && !event.agentId)
      finalAnswers.noteWork(source, event.type === 'tool.requested' ? event.turnId : '');
    if (event.type === 'turn.started') refuseSecondWriter(source, event.waitId);
    else if (event.type === 'tool.requested') gate(source, event);
    else if (event.type === 'dialog.opened') ask(source, claude, event);
    else if (event.type === 'turn.finished' && claude) finalAnswers.note(source, claude, event);
    else if (event.type === 'turn.failed' && claude) finalAnswers.sendFailure(source, claude, event);
  };
}
