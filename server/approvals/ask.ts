import type { AgentEvent } from '../claude/events.ts';
import type { Approval, Form } from '../contract/approvals.ts';
import type { Decision } from '../contract/decision.ts';
import type { Redactor } from '../guards/redactor.ts';
import { newWaitId } from '../host/waits.ts';
import type { Records } from '../sessions/records.ts';
import { previewInput } from '../sessions/timeline/preview.ts';
import { type Authors, EVERYONE } from '../sessions/turns/authors.ts';
import type { AlwaysRules } from './always.ts';
import type { DescribeCall } from './card/subject.ts';
import type { PendingCall } from './judge/pending-call.ts';
import { menuCard } from './own-dialogs/menu-cards.ts';
import type { Requests } from './requests.ts';
import { type Request, SUGGEST_AFTER } from './store.ts';
import type { AutoAllow } from './unasked/auto-allow.ts';

type CallQuestion = Pick<Request, 'stage' | 'callId'> & { id: string; decision: Decision; agentType?: string };

/** Raises requests, each with all that its card shows. */
export type Asking = {
  aboutCall(call: PendingCall, question: CallQuestion): void;
  aboutTrust(sessionId: string, id: string): void;
  aboutMenu(sessionId: string, menu: AgentEvent<'menu.opened'>): void;
  aboutForm(sessionId: string, id: string, by: string, form: Form): void;
  /** A request that belongs to no session and runs nothing. */
  asTest(): Request;
};

type AskingDeps = {
  /** For a card that follows the disk. */
  firstRevision(sessionId: string): number;
  home: string;
  redactor: Redactor;
  describeCall: DescribeCall;
  records: Records;
  authors: Authors;
  always: AlwaysRules;
  autoAllow: AutoAllow;
  requests: Requests;
};

const TRUST = 'Claude Code asks whether you trust this folder. Its settings, hooks and MCP servers can run programs.';
const FORM = 'These are the server’s own words. Your answer goes to it, and it may show that to Claude.';
const TEST = 'This is a test. Allowing it runs nothing.';

export function createAsking(deps: AskingDeps): Asking {
  const { home, redactor, describeCall, records, authors, autoAllow, requests } = deps;

  function open(
    { stage, callId, digest }: Pick<Request, 'stage' | 'callId' | 'digest'>,
    card: Omit<Approval, 'sessionName' | 'reason' | 'revision' | 'needsCode' | 'createdAt' | 'outcome'>,
  ): Request {
    const { name: sessionName = 'aipager', project = home } = records.find(card.sessionId) ?? {};
    const revision = ['edit', 'plan'].includes(card.subject.kind) ? deps.firstRevision(card.sessionId) : 0;
    const state = { revision, needsCode: stage === 'gate', createdAt: Date.now(), outcome: null };
    const approval = { ...card, sessionName, reason: card.decision.reason, ...state };
    return requests.announce({ approval, stage, project, callId, digest, pendingAnswer: null });
  }

  return {
    aboutCall(call, { id, stage, decision, callId, agentType: agent }) {
      const { sessionId, tool } = call;
      const record = records.get(sessionId);
      const { authors: people, warning } = authors.of(sessionId, call.by);
      // An allow rule changes the verdict only where nothing but the default asked.
      const rules = decision.rememberAs ?? (decision.layer === 'default' ? deps.always.propose(call) : []);
      const suggested = rules.length > 0 && requests.timesAllowed(record.project, rules) >= SUGGEST_AFTER;
      const always = rules.length > 0 ? { rules, suggested } : undefined;
      const input = previewInput(call.input, redactor.redact);
      const { subject, digest } = describeCall(call);
      const offersAutoAllow = stage === 'dialog' && !warning && autoAllow.wouldHelp(call, decision);
      requests.pendingCalls.set(id, call);
      open(
        { stage, callId, digest },
        { id, sessionId, tool, input, subject, decision, agent, authors: people, warning, always, offersAutoAllow },
      );
    },
    aboutTrust(sessionId, id) {
      const folder = records.get(sessionId).project;
      const decision: Decision = { verdict: 'ask', layer: 'trust', reason: TRUST, risk: 'medium', rules: 'none' };
      const card = { id, sessionId, tool: 'FolderTrust', input: { folder }, decision };
      const { authors: people } = authors.of(sessionId, EVERYONE);
      open({ stage: 'trust', callId: null }, { ...card, subject: { kind: 'trust', folder }, authors: people });
    },
    aboutMenu(sessionId, menu) {
      const { subject, reason } = menuCard(menu, records.get(sessionId).checkout);
      const decision: Decision = { verdict: 'ask', layer: 'claude_code', reason, risk: 'medium', rules: 'none' };
      const card = { id: menu.waitId, sessionId, tool: 'Dialog', input: {}, subject, decision };
      open({ stage: 'menu', callId: null }, { ...card, authors: authors.of(sessionId, EVERYONE).authors });
    },
    aboutForm(sessionId, id, by, form) {
      const decision: Decision = { verdict: 'ask', layer: 'claude_code', reason: FORM, risk: 'low', rules: 'none' };
      const card = { id, sessionId, tool: 'McpForm', input: {}, decision, authors: authors.of(sessionId, by).authors };
      open({ stage: 'form', callId: null }, { ...card, subject: { kind: 'form', ...form } });
    },
    asTest() {
      const decision: Decision = { verdict: 'ask', layer: 'test', reason: TEST, risk: 'low', rules: 'none' };
      const subject = { kind: 'tool', summary: 'Nothing runs, whatever you answer.' } as const;
      const card = { id: newWaitId(), sessionId: '', tool: 'Test', input: {}, subject, decision, authors: [] };
      return open({ stage: 'test', callId: null }, card);
    },
  };
}
