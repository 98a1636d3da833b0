import type { Answer, Approval, Outcome } from '../contract/approvals.ts';
import { messageOf, Refusal } from '../contract/errors.ts';
import type { Actor, Person } from '../contract/rights.ts';
import { EVERYONE } from '../sessions/authors.ts';
import { guardedAgain } from './judge.ts';
import { cannotAllow, cannotDeny } from './may-answer.ts';
import { type Gatekeeping, release } from './release.ts';
import type { Request } from './store.ts';

const CONFIRM_MS = 20_000;

/** Where an answer that was gathered in a chat came from. */
export type Source = {
  /** Those whose own words are in it. */
  writers?: Person[];
  /** Names the message that gave it. */
  key?: string;
};

/** Answers a request, once. Resolves when its host has passed the answer on, and refuses if another came first. */
export async function answerRequest(
  parts: Gatekeeping,
  actor: Actor,
  request: Request,
  answer: Answer,
  { writers = [], key }: Source,
): Promise<Approval> {
  const { rights, guards, hosts, requests } = parts;
  const { id, sessionId, tool, outcome: before } = request.approval;
  const allows = answer.decision === 'allow';
  const refusal = (allows ? cannotAllow : cannotDeny)(rights, actor, request);
  if (refusal) throw new Refusal('forbidden', refusal);
  const earlier = before ?? request.given?.outcome;
  if (earlier) throw answeredAlready(earlier);
  if (request.stage !== 'test' && !(hosts.view(sessionId) && hosts.isWaiting(sessionId, id))) {
    throw new Refusal('unavailable', 'The session is not connected at the moment. Try again.');
  }
  const note = (!allows && answer.message?.trim()) || undefined;
  const hasWords = note || (allows && request.approval.subject.kind === 'question');
  if (hasWords && request.stage !== 'test') parts.authors.requireWriter(sessionId, actor);
  const barred = writers.find((writer) => !parts.authors.mayWrite(sessionId, writer));
  if (barred)
    throw new Refusal('forbidden', `${barred.name} may not write to this session. Answer their question yourself.`);
  const answers = allows ? checkAllow(parts, actor, request, answer) : undefined;

  const outcome: Outcome = { result: allows ? 'allowed' : 'denied', by: actor, note };
  const detail = { id, tool, note, always: allows ? answer.always : undefined };
  const problem = guards.audit.record({ actor, action: `request.${outcome.result}`, sessionId, detail });
  if (problem && allows)
    throw new Refusal('unavailable', `Nothing can be allowed while the audit log is broken. ${problem}`);
  const confirmed = requests.closed(id, AbortSignal.timeout(CONFIRM_MS)).catch(() => null);
  hosts.atomically(() => {
    if (note || (answers && isFreeText(request, answers))) joinTurn(parts, actor, writers, request);
    release(parts, request, outcome, { answers, key });
  });

  await confirmed;
  const approval = requests.shown(requests.find(id) ?? request);
  if (!approval.outcome)
    throw new Refusal('unavailable', 'Your answer is stored, but the session has not taken it yet.');
  if (approval.outcome.by?.via !== actor.via) throw answeredAlready(approval.outcome);
  if (allows && answer.always) remember(parts, actor, request, answer.always);
  return approval;
}

function answeredAlready({ result, by, note }: Outcome): Refusal {
  const who = by?.via === 'desk' ? ' in the terminal' : by ? ` by ${by.name}` : '';
  return new Refusal('already_answered', `This request was already ${result}${who}.${by || !note ? '' : ` ${note}`}`);
}

/** All that an allow needs. Returns a question's answers. */
function checkAllow(parts: Gatekeeping, actor: Actor, request: Request, answer: Answer): Answer['answers'] {
  const { rights, walls, guards, requests } = parts;
  const { id, sessionId, subject } = request.approval;
  const answers = subject.kind === 'question' ? answersTo(parts, request, answer) : undefined;
  if (answer.always) {
    if (!request.approval.always)
      throw new Refusal('bad_input', 'No rule can allow this call for good. Allow it once.');
    walls.checkAlways(answer.always.rules);
    if (answer.always.scope === 'project') rights.require(actor, 'rules', request.workspace);
    if (!rights.roleOf(actor).approveOwn)
      throw new Refusal('forbidden', 'A rule would also allow your own calls. Allow it once.');
  }
  if (request.stage === 'trust' || request.stage === 'test') return answers;
  const matter = requests.cases.get(id);
  if (!matter) throw new Refusal('unavailable', 'The session is not connected at the moment. Try again.');
  const { decision, needsCode } = guardedAgain(parts, matter);
  if (decision.verdict === 'deny') {
    release(parts, request, { result: 'denied', by: null, note: decision.reason });
    throw new Refusal('conflict', `This can no longer be allowed, and was denied. ${decision.reason}`);
  }
  if (decision.protected) rights.require(actor, 'approve_protected');
  // A grace period has ended, or codes were switched on, since it was asked.
  if (needsCode && !request.approval.needsCode) requests.requireCode(request);
  if (needsCode || request.approval.needsCode) guards.codes.verify(actor, answer.code, { sessionId });
  return answers;
}

/** Keyed as Claude asked, though the person may have been shown a question with a secret taken out. */
function answersTo(
  { redactor }: Gatekeeping,
  { approval: { subject } }: Request,
  { answers = {} }: Answer,
): Record<string, string> {
  const given = new Map(Object.entries(answers));
  const pairs = (subject.kind === 'question' ? subject.questions : []).map(({ question }) => {
    const answer = (given.get(question) ?? given.get(redactor.redact(question)))?.trim();
    if (!answer) throw new Refusal('bad_input', `This question needs an answer: ${question}`);
    return [question, answer];
  });
  return Object.fromEntries(pairs);
}

function isFreeText({ approval: { subject } }: Request, answers: Record<string, string>): boolean {
  return (subject.kind === 'question' ? subject.questions : []).some(({ question, options }) => {
    const isLabel = (text?: string): boolean => options.some(({ label }) => label === text);
    return !isLabel(answers[question]) && !answers[question]?.split(', ').every(isLabel);
  });
}

/** Someone whose own words reach the model is an author of the turn from then on. */
function joinTurn(
  { authors, requests }: Gatekeeping,
  actor: Actor,
  writers: Person[],
  { approval: { id, sessionId } }: Request,
): void {
  const by = requests.cases.get(id)?.by;
  if (!by) return;
  const before = authors.of(sessionId, by);
  const joining = [actor, ...writers];
  authors.join(sessionId, by, {
    authors: [...before.authors, ...joining],
    atDesk: before.atDesk && actor.via === 'cli',
  });
  authors.join(sessionId, EVERYONE, { authors: joining, atDesk: false });
}

function remember(
  { bus, walls, records }: Gatekeeping,
  actor: Actor,
  request: Request,
  { rules, scope }: NonNullable<Answer['always']>,
): void {
  const { id, allow } = records.get(request.approval.sessionId);
  try {
    if (scope === 'project') walls.addProjectRules(actor, request.workspace, rules);
    else records.update(id, { allow: [...new Set([...allow, ...rules])] });
  } catch (error) {
    throw new Refusal('conflict', `The call was allowed once, but the rule was not kept. ${messageOf(error)}`);
  }
  bus.publish({ type: 'changed', topic: 'policy', sessionId: id });
}
