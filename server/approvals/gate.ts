import { setTimeout as sleep } from 'node:timers/promises';
import type { PayloadOf } from '../../hook/payloads.ts';
import { gateReply } from '../../hook/replies.ts';
import type { Decision } from '../contract/decision.ts';
import { messageOf } from '../contract/errors.ts';
import { keyOf } from '../sessions/authors.ts';
import { callKey, digestOf } from '../sessions/calls.ts';
import { previewInput, summarise } from '../sessions/preview.ts';
import { type Case, denialText, guarded, judge } from './judge.ts';
import { type Gatekeeping, resume } from './release.ts';

type Arrival = { matter: Case; payload: PayloadOf<'PreToolUse'>; wait: string };

/** A huge folder's snapshot must not use up the time that a host gives the gate. */
const SNAPSHOT_MS = 15_000;
/** The words that the model said before a call can arrive just after it. */
const LATE_WORDS_MS = 200;

export function caseOf(sessionId: string, payload: PayloadOf<'PreToolUse' | 'PermissionRequest'>): Case {
  const call = { tool: payload.tool_name, input: payload.tool_input };
  return { sessionId, call, by: keyOf(payload), cwd: payload.cwd, planning: payload.permission_mode === 'plan' };
}

/** Answers PreToolUse: every tool call passes here before it runs. */
export function keepGate(parts: Gatekeeping): void {
  const { log, settings, redactor, records, timeline, hosts, authors, calls, snapshots, requests } = parts;

  function record(matter: Case, toolUseId: string, wait: string, decision: Decision): void {
    const { sessionId: id, call, by } = matter;
    const summary = summarise(call, records.get(id).cwd, redactor.redact);
    const state = ({ allow: 'running', ask: 'asked', deny: 'denied' } as const)[decision.verdict];
    calls.save(id, { id: toolUseId, tool: call.tool, digest: digestOf(call.input), by, wait }, state !== 'denied');
    const input = previewInput(call.input, redactor.redact);
    const { parent } = authors.of(id, by);
    timeline.put(id, callKey(toolUseId), {
      type: 'tool',
      toolUseId,
      tool: call.tool,
      summary,
      input,
      state,
      decision,
      parent,
    });
    if (records.get(id).turn) records.update(id, { activity: `${call.tool} ${summary}`.trim(), updatedAt: Date.now() });
  }

  function decide(arrival: Arrival, judged?: Decision): void {
    const { matter, payload, wait } = arrival;
    const { decision, needsCode } = guarded(parts, matter, judged);
    record(matter, payload.tool_use_id, wait, decision);
    if (!hosts.isWaiting(matter.sessionId, wait)) return;
    if (needsCode) {
      // It waits here and not in Claude Code's dialog, where a key would get around the code.
      requests.ask({
        id: wait,
        stage: 'gate',
        matter,
        decision,
        callId: payload.tool_use_id,
        agent: payload.agent_type,
      });
      hosts.send(matter.sessionId, { type: 'hold', wait });
      return;
    }
    const reason = decision.verdict === 'deny' ? denialText(decision) : decision.reason;
    hosts.send(matter.sessionId, { type: 'reply', wait, body: gateReply(decision.verdict, reason) });
  }

  /** What must happen before a call that may write is judged. */
  function preludes(id: string): Promise<unknown>[] {
    const snapshot = snapshots.underway(id);
    const heedsWords = ['ask', 'block'].includes(settings.get().security.injection_guard.action);
    return [
      ...(snapshot ? [Promise.race([snapshot, sleep(SNAPSHOT_MS, null, { ref: false })])] : []),
      ...(heedsWords ? [sleep(LATE_WORDS_MS)] : []),
    ];
  }

  async function decideAfter(first: Promise<unknown>[], arrival: Arrival): Promise<void> {
    const { matter, wait } = arrival;
    await Promise.all(first);
    try {
      if (hosts.isWaiting(matter.sessionId, wait) && !requests.find(wait)) hosts.atomically(() => decide(arrival));
    } catch (error) {
      log.error({ err: error }, 'could not judge a call');
      hosts.send(matter.sessionId, {
        type: 'reply',
        wait,
        body: gateReply('deny', `aipager failed: ${messageOf(error)}`),
      });
    }
  }

  /** Claude Code refuses a file under one of its own Read denies before any hook, and tells only afterwards. */
  function recordRefused(sessionId: string, payload: PayloadOf<'PostToolBatch'>): void {
    for (const { tool_use_id, tool_name: tool, tool_input: input } of payload.tool_calls) {
      if (calls.find(sessionId, tool_use_id)) continue;
      const matter = { sessionId, call: { tool, input }, by: keyOf(payload), cwd: payload.cwd, planning: false };
      const judged = judge(parts, matter);
      if (judged.verdict === 'deny') record(matter, tool_use_id, '', guarded(parts, matter, judged).decision);
    }
  }

  hosts.listen((id, heard) => {
    if (heard.type === 'hook' && heard.payload.hook_event_name === 'PostToolBatch') recordRefused(id, heard.payload);
    if (heard.type !== 'hook' || heard.payload.hook_event_name !== 'PreToolUse' || !heard.wait) return;
    const arrival = { matter: caseOf(id, heard.payload), payload: heard.payload, wait: heard.wait };
    const known = requests.find(arrival.wait);
    if (known) {
      requests.cases.set(arrival.wait, arrival.matter);
      return resume(parts, known);
    }
    const judged = judge(parts, arrival.matter);
    const mayWrite = judged.verdict !== 'deny' && judged.risk !== 'low' && hosts.isWaiting(id, arrival.wait);
    const first = mayWrite ? preludes(id) : [];
    if (first.length > 0) void decideAfter(first, arrival);
    else decide(arrival, judged);
  });
}
