import type { PayloadOf } from '../../hook/payloads.ts';
import { dialogReply } from '../../hook/replies.ts';
import type { Decision } from '../contract/decision.ts';
import { EVERYONE } from '../sessions/authors.ts';
import { type Call, digestOf } from '../sessions/calls.ts';
import { caseOf } from './gate.ts';
import { type Case, denialText, guardedAgain, judge } from './judge.ts';
import { type Gatekeeping, resume } from './release.ts';

const OWN_QUESTION = 'The policy allows this, but Claude Code asks about it itself.';
const CHANGED = 'The call changed after it passed the gate, and it needs a one-time code.';
const TRUST = 'Claude Code asks whether you trust this folder. Its settings, hooks and MCP servers can run programs.';

/** Turns Claude Code's own dialogs into requests: PermissionRequest, and folder trust. */
export function followDialogs(parts: Gatekeeping): void {
  const { records, hosts, authors, calls, requests } = parts;

  /** The event has no id for its call. Of identical calls it takes the first that has no request, and any would do. */
  function callOf({ sessionId, call, by }: Case): { call?: Call; unchanged: boolean } {
    const taken = requests.open(sessionId).map(({ callId }) => callId);
    const candidates = calls
      .open(sessionId)
      .filter((open) => open.tool === call.tool && open.by === by && !taken.includes(open.id));
    const digest = digestOf(call.input);
    const identical = candidates.filter((open) => open.digest === digest);
    const same = identical.find(({ id }) => calls.shown(sessionId, id)?.state === 'asked') ?? identical[0];
    return { call: same ?? candidates.at(-1), unchanged: same !== undefined };
  }

  /** Another hook may have rewritten the input, and the policy may have changed, so the call is judged as it is now. */
  function decisionOn(matter: Case, call: Call | undefined): Decision {
    const judged = judge(parts, matter);
    const atGate = call && calls.shown(matter.sessionId, call.id)?.decision;
    if (atGate && judged.verdict !== 'deny') return judged.verdict === 'ask' ? judged : atGate;
    const { decision, needsCode } = guardedAgain(parts, matter, judged);
    return needsCode ? { ...decision, verdict: 'deny', layer: 'otp', reason: CHANGED } : decision;
  }

  function asked(id: string, wait: string, payload: PayloadOf<'PermissionRequest'>): void {
    const matter = caseOf(id, payload);
    const { call, unchanged } = callOf(matter);
    const decision = decisionOn(matter, unchanged ? call : undefined);
    const reply = (body: Parameters<typeof dialogReply>[0]): void =>
      hosts.send(id, { type: 'reply', wait, body: dialogReply(body) });
    if (decision.verdict === 'deny') {
      if (call) calls.show(id, call.id, { state: 'denied', decision });
      reply({ behavior: 'deny', message: denialText(decision) });
      return;
    }
    // Claude Code asks about every escape from the sandbox, also one that an owner has remembered.
    const isRemembered = decision.verdict === 'allow' && matter.call.input.dangerouslyDisableSandbox === true;
    if (unchanged && (call?.granted || isRemembered)) {
      reply({ behavior: 'allow' });
      return;
    }
    const asking: Decision =
      decision.verdict === 'ask'
        ? decision
        : { ...decision, verdict: 'ask', layer: 'claude_code', reason: OWN_QUESTION };
    if (call) calls.show(id, call.id, { state: 'asked', decision: asking });
    requests.ask({
      id: wait,
      stage: 'dialog',
      matter,
      decision: asking,
      callId: call?.id ?? null,
      agent: payload.agent_type,
    });
  }

  hosts.listen((id, heard) => {
    const payload =
      heard.type === 'hook' && heard.payload.hook_event_name === 'PermissionRequest' ? heard.payload : null;
    const wait = heard.type === 'trust' || heard.type === 'hook' ? heard.wait : undefined;
    if (!wait || (!payload && heard.type !== 'trust')) return;
    const known = requests.find(wait);
    if (known) {
      if (payload) requests.cases.set(wait, caseOf(id, payload));
      resume(parts, known);
    } else if (payload) asked(id, wait, payload);
    else {
      const { cwd: folder } = records.get(id);
      const plain = {
        id: wait,
        sessionId: id,
        tool: 'FolderTrust',
        input: { folder },
        authors: authors.of(id, EVERYONE).authors,
      };
      requests.askPlainly('trust', { ...plain, subject: { kind: 'trust', folder } }, TRUST);
    }
  });
}
