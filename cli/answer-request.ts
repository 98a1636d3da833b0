import type { Answer, Card, FormField } from '../server/contract/approvals.ts';
import { Refusal } from '../server/contract/errors.ts';
import { fullName } from '../server/contract/places.ts';
import { callDaemon } from './daemon.ts';
import { say, UsageError } from './output.ts';

const SHORT_ID = 8;

function fieldLine({ title, type, options, required }: FormField): string {
  return `${title} (${options?.map(({ value }) => value).join(' / ') ?? type}${required ? '' : ', optional'})`;
}

/** `--answer` names each item of a dialog to allow, or fills in a form's fields in their order. */
function pickedIn({ subject }: Card, choices: string[]): Pick<Answer, 'items' | 'values'> {
  if (subject.kind === 'form')
    return {
      values: Object.fromEntries(subject.fields.map(({ name, initial }, at) => [name, choices[at] ?? initial ?? ''])),
    };
  return subject.kind === 'dialog' && choices.length > 0 ? { items: choices } : {};
}

function subjectLines({ subject, input }: Card): string[] {
  switch (subject.kind) {
    case 'command':
      return subject.command.split('\n');
    case 'edit':
      return [subject.path, subject.diff.hunks.map(({ lines }) => lines), subject.diff.note ?? []].flat(2);
    case 'question':
      return subject.questions.map(
        ({ question, options }) => `${question} (${options.map(({ label }) => label).join(' / ')})`,
      );
    case 'plan':
      return subject.plan.split('\n');
    case 'trust':
      return [subject.folder];
    case 'dialog':
      return [subject.title, ...subject.text.split('\n'), `approve: ${subject.allow}. deny: ${subject.deny}.`];
    case 'form':
      return [`${subject.server}: ${subject.message}`, subject.url ?? [], subject.fields.map(fieldLine)].flat();
    case 'tool':
      return [subject.summary, ...JSON.stringify(input, null, 2).split('\n')];
  }
}

function describe(card: Card): string[] {
  const { id, machine, sessionName, tool, reason, warning } = card;
  const lines = [...subjectLines(card), ...(warning ? [warning] : [])];
  return [
    `${id.slice(0, SHORT_ID)}  ${fullName(machine, sessionName)}: ${tool}. ${reason}`,
    ...lines.map((line) => `    ${line}`),
  ];
}

/** The request with that id or start of an id; with none given, the only one that waits. */
async function findRequest(id: string | undefined): Promise<Card> {
  const { approvals } = await callDaemon('GET /api/approvals', { query: { peek: 'true' } });
  const [card, ...others] = approvals.filter((approval) => approval.id.startsWith(id ?? ''));
  if (card && others.length === 0) return card;
  const listing = card ? [card, ...others].flatMap(describe).join('\n') : null;
  if (listing) throw new UsageError(`Several requests wait. Name one by its id:\n${listing}`);
  if (id) return callDaemon('GET /api/approvals/:id', { params: { id } });
  throw new Refusal('not_found', 'No request is waiting.');
}

/** Fetches a request that has changed and shows it, so that the next allow is for what it is now. */
async function showAgain({ id, revision }: Card): Promise<void> {
  const card = await callDaemon('GET /api/approvals/:id', { params: { id } });
  if (card.revision !== revision) say('It is now:', ...describe(card));
}

/**
 * Shows a request and answers it. In a terminal, an allow is confirmed first where the person may not have seen the
 * request: when it has no id, or has changed.
 */
export async function answerRequest(
  id: string | undefined,
  { choices = [], ...answer }: Answer & { choices?: string[] },
): Promise<void> {
  const card = await findRequest(id);
  const allows = answer.decision === 'allow';
  const questions = allows && card.subject.kind === 'question' ? card.subject.questions : [];
  say(...describe(card));
  if (choices.length < questions.length) throw new UsageError('Give --answer once for each question.');
  const answers = Object.fromEntries(questions.map(({ question }, at) => [question, choices[at] ?? '']));
  const body = { ...answer, answers, ...pickedIn(card, choices) };
  if (allows && !card.outcome && process.stdin.isTTY && process.stdout.isTTY) {
    const { confirm, text } = await import('@clack/prompts');
    if ((!id || card.revision > 0) && (await confirm({ message: 'Allow it?', initialValue: false })) !== true)
      throw new Refusal('failed', 'It still waits.');
    body.revision = card.revision;
    const code = card.needsCode && !body.code ? await text({ message: 'One-time code' }) : body.code;
    body.code = typeof code === 'string' ? code : undefined;
  }
  await callDaemon('POST /api/approvals/:id', { params: { id: card.id }, body }).catch(async (error: unknown) => {
    if (error instanceof Refusal && error.code === 'outdated') await showAgain(card);
    throw error;
  });
  say(allows ? 'Allowed.' : 'Denied.');
}
