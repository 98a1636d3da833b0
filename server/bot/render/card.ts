import type { Card, Outcome, Question, Subject } from '../../contract/approvals.ts';
import type { FileDiff } from '../../contract/diff.ts';
import { isRevised } from '../../contract/revisions.ts';
import type { Actor } from '../../contract/rights.ts';
import { STAKE_LABELS } from '../../contract/stakes.ts';
import { tapData } from '../actions.ts';
import type { Memo } from '../outbound/outbox.ts';
import type { Button, Message } from './content.ts';
import { longText } from './long-text.ts';
import {
  bold,
  clip,
  code,
  escapeHidden,
  italic,
  join,
  lines,
  MESSAGE_CHARS,
  type Piece,
  paragraphs,
  pre,
  type Rich,
  rich,
} from './rich.ts';

/** One message of a request. A part keeps its name for as long as an edit can bring it up to date. */
export type CardPart = { name: string; message: Message; memo?: Memo };
export type Picks = NonNullable<Memo['question']>;

/** What a card says in one chat: `open` is its button to the app, and `picks` what was chosen there so far. */
export type View = { card: Card; open: Button[]; picks: Picks[] };

type Wording = { wants: string; allow: string; deny: string; allowed: string; denied: string };

const CALL = { allow: 'Allow', deny: 'Deny', allowed: 'Allowed', denied: 'Denied' };
const WORDING: Record<Subject['kind'], Wording> = {
  command: { ...CALL, wants: 'run a command' },
  edit: { ...CALL, wants: 'change a file' },
  tool: { ...CALL, wants: 'use a tool' },
  question: { wants: 'know', allow: 'Answer', deny: 'Skip', allowed: 'Answered', denied: 'Skipped' },
  plan: {
    wants: 'follow this plan',
    allow: 'Approve',
    deny: 'Keep planning',
    allowed: 'Approved',
    denied: 'Sent back',
  },
  trust: { wants: 'work in a new folder', allow: 'Trust', deny: 'Deny', allowed: 'Trusted', denied: 'Not trusted' },
  dialog: { ...CALL, wants: 'know, before it starts', denied: 'Declined' },
  form: { wants: 'have a form filled in', allow: 'Accept', deny: 'Decline', allowed: 'Sent', denied: 'Declined' },
};
const WHERE: Record<Actor['via'], string> = {
  app: 'in the app',
  chat: 'in chat',
  cli: 'on the command line',
  desk: 'at the desk',
};

/** With every other line of a card at its longest, this much still fits in a message. */
const SHOWN_CHARS = 2400;
const SHORT_DIFF_LINES = 40;

/** One line, so that words from the model or a file name cannot pose as another part of the card. */
const oneLine = (text: string, limit: number): string => clip(escapeHidden(text.replace(/\s+/g, ' ').trim()), limit);

export function outcomeLine({ result, by, note }: Outcome, kind: Subject['kind']): Rich {
  const { allowed, denied } = WORDING[kind];
  const word = { allowed: `✅ ${allowed}`, denied: `🚫 ${denied}`, withdrawn: '◻️ No longer asked' }[result];
  const byWhom = by && ` by ${oneLine(by.name, 40)} ${WHERE[by.via]}`;
  return rich(bold(word), byWhom, note ? `: ${oneLine(note, 100)}` : null);
}

function heading({ sessionName, agent, subject, outcome }: Card): Rich {
  const who = rich(bold(oneLine(sessionName, 64)), agent ? ` (subagent ${oneLine(agent, 30)})` : null);
  const { wants } = WORDING[subject.kind];
  return outcome
    ? lines(outcomeLine(outcome, subject.kind), rich(who, ` wanted to ${wants}`))
    : rich('🔔 ', who, ` wants to ${wants}`);
}

const isCut = ({ subject }: Card): boolean =>
  Boolean(subject.kind === 'edit' ? subject.diff.isCut : subject.kind === 'tool' && subject.isCut);

const isBlank = ({ subject }: Card): boolean => subject.kind === 'plan' && !subject.plan;

/** The injection guard's warning, a change since the card was first sent, and why this reader gets no Allow button. */
function cautions(card: Card): Piece[] {
  const { warning, outcome, cannotAllow, needsCode } = card;
  const needs = needsCode
    ? '🔐 Needs a one-time code. Allow it in the app or with "aipager approve", never in a chat.'
    : isCut(card) && 'Allow it in the app, in the terminal or with "aipager approve".';
  const changed =
    isRevised(card) &&
    `♻️ The ${card.subject.kind === 'plan' ? 'plan' : 'file'} has changed. This replaces the earlier card.`;
  return [
    warning ? `⚠️ ${oneLine(warning, 140)}` : null,
    !outcome && changed,
    !outcome && (cannotAllow ? oneLine(cannotAllow, 140) : needs),
  ];
}

const mayAllow = (card: Card): boolean =>
  !card.cannotAllow && !card.needsCode && !card.outcome && !isCut(card) && !isBlank(card);

/** What "Allow for this session" adds. Leaving the sandbox is remembered only for a project, and so only in the app. */
export const sessionRules = (card: Card): string[] =>
  mayAllow(card) && !card.decision.rememberAs ? (card.always?.rules ?? []) : [];

/** Whether a reply to its card denies it, with a note that Claude reads. */
export const takesNote = ({ kind }: Subject): boolean => ['command', 'edit', 'tool', 'plan'].includes(kind);

/** `namesRules`: the message says what "Allow for this session" would add. */
function buttons({ card, open }: View, namesRules = false): Button[][] {
  if (card.outcome) return [];
  const { subject } = card;
  const { allow, deny } = subject.kind === 'dialog' ? subject : WORDING[subject.kind];
  const needsMore = subject.kind === 'question' || (subject.kind === 'form' && subject.fields.length > 0);
  const answers: Button[] = [];
  const seen = card.revision > 0 ? [card.id, card.revision] : [card.id];
  if (mayAllow(card) && !needsMore)
    answers.push({ text: allow, style: 'success', callback_data: tapData('allow', ...seen) });
  if (!card.cannotDeny) answers.push({ text: deny, style: 'danger', callback_data: tapData('deny', card.id) });
  const unasked = { text: `${allow}, and let sandboxed work run unasked`, callback_data: tapData('auto', ...seen) };
  const forSession = { text: 'Allow for this session', callback_data: tapData('session', ...seen) };
  return [
    answers,
    namesRules ? [forSession] : [],
    mayAllow(card) && card.offersAutoAllow ? [unasked] : [],
    open,
  ].filter((row) => row.length > 0);
}

type CallDisplay = {
  title?: Piece;
  text: string;
  language: string;
  fileName: string;
  isShort?: boolean;
  details?: Piece[];
};

/** A call too long to show is attached to the message that has the buttons, so Allow never arrives without it. */
function renderCall(
  view: View,
  { title, text, language, fileName, isShort = true, details = [] }: CallDisplay,
): CardPart[] {
  const { card } = view;
  const whole = escapeHidden(text);
  const { stake } = card.decision;
  const isJudged = card.subject.kind !== 'dialog' && card.subject.kind !== 'form';
  const risk = stake ? bold(`${STAKE_LABELS[stake]}.`) : isJudged && `Risk: ${card.decision.risk}.`;
  if (isShort && !isCut(card) && whole.length <= SHOWN_CHARS) {
    const subject = lines(heading(card), title, whole ? pre(whole, language) : null);
    const body = paragraphs(subject, lines(rich(oneLine(card.reason, 300), ' ', risk), ...details, ...cautions(card)));
    const rules = sessionRules(card).map((rule) => code(escapeHidden(rule).replace(/\n/g, '⏎')));
    const hints = [
      rules.length > 0 && rich('For this session, it would allow ', join(rules, ', ')),
      takesNote(card.subject) && !card.outcome && !card.cannotDeny && italic('Reply to deny with a note.'),
    ];
    const hinted = lines(body, ...hints);
    if (hinted.text.length > MESSAGE_CHARS - 96) return [{ name: 'text', message: { body, buttons: buttons(view) } }];
    return [{ name: 'text', message: { body: hinted, buttons: buttons(view, rules.length > 0) } }];
  }
  const attached = isCut(card)
    ? 'Too long to send whole: the file has only a part of it.'
    : `Too long to show here: all ${whole.length.toLocaleString('en')} characters are in the file.`;
  const body = lines(heading(card), title, attached, rich(oneLine(card.reason, 160), ' ', risk), ...cautions(card));
  return [{ name: 'file', message: { body, buttons: buttons(view), file: { name: fileName, text: whole } } }];
}

/** The part of a command that caused the question, unless that is all of it. */
function triggerLine({ decision: { span } }: Card, command: string): Piece {
  const part = span && command.slice(span.start, span.end);
  return part && part.trim() !== command.trim() ? rich('Asked because of ', code(oneLine(part, 160))) : null;
}

/** A long path is cut at its start, since its end names the file. */
function pathLine(path: string): Rich {
  const shown = [...escapeHidden(path).replace(/\n/g, '⏎')];
  return code(shown.join('').length > 200 ? `…${shown.slice(-100).join('')}` : shown.join(''));
}

function renderEdit(view: View, path: string, { added, removed, hunks, note }: FileDiff): CardPart[] {
  const rows = hunks.flatMap((hunk) => [
    `@@ line ${hunk.newStart}`,
    ...hunk.lines.map((line) => line.replace(/\r$/, '')),
  ]);
  return renderCall(view, {
    title: rich(pathLine(path), ` +${added} −${removed}`, note ? ` (${oneLine(note, 80)})` : null),
    text: rows.join('\n'),
    language: 'diff',
    fileName: 'change.diff',
    isShort: rows.length <= SHORT_DIFF_LINES,
  });
}

function plan(view: View, markdown: string): CardPart[] {
  const { card } = view;
  const text = markdown ? longText(rich(bold(oneLine(card.sessionName, 64)), ' · plan'), markdown, 'plan.md') : [];
  const blank = !markdown && !card.cannotAllow && 'Claude has not written its plan down.';
  const hint = !card.outcome && !card.cannotDeny && 'To ask for changes, reply to this message.';
  return [
    ...text.map((message, index) => ({ name: `plan ${index}`, message: { ...message, silent: true } })),
    { name: 'text', message: { body: lines(heading(card), blank, hint, ...cautions(card)), buttons: buttons(view) } },
  ];
}

/** Each question has a message of its own, so that a double tap cannot land on the next one. */
function question(view: View, { question, options, multiSelect }: Question, index: number, count: number): CardPart {
  const { card } = view;
  const picks = view.picks.find((one) => one.index === index) ?? { index, picked: [], done: false };
  const isOpen = mayAllow(card);
  const choices = options.map(({ label }, option): Button[] => {
    const mark = picks.picked.includes(label) ? '✓ ' : '';
    return [
      { text: `${mark}${oneLine(label, 60) || option + 1}`, callback_data: tapData('option', card.id, index, option) },
    ];
  });
  if (multiSelect) choices.push([{ text: 'Done', style: 'success', callback_data: tapData('done', card.id, index) }]);
  const described = options.map(({ label, description }) =>
    rich('• ', bold(oneLine(label, 60)), description ? `: ${oneLine(description, 1600 / options.length)}` : null),
  );
  const how = `${multiSelect ? 'Tick any, then Done' : 'Tap one'}, or reply with your own words.`;
  const chosen = picks.done && rich('Your answer: ', bold(oneLine(picks.picked.join(', '), 200)));
  const body = paragraphs(
    lines(rich(heading(card), count > 1 && ` (${index + 1} of ${count})`), clip(question, 1000)),
    described.length > 0 && lines(...described),
    lines(chosen || (isOpen && italic(how)), ...cautions(card)),
  );
  const message = { body, buttons: [...(isOpen ? choices : []), ...buttons(view)], silent: index > 0 };
  return { name: `question ${index}`, message, memo: { question: picks } };
}

/** A revision gets messages of its own, since an edit could put a new Allow under a finger that is on its way. */
export function renderCard(view: View): CardPart[] {
  const { revision } = view.card;
  const parts = renderSubject(view);
  if (!revision) return parts;
  return parts.map(({ name, message }) => ({ name: `${name} r${revision}`, message: { ...message, silent: true } }));
}

const answerLine = ({ result }: Outcome, { allow, deny }: Pick<Wording, 'allow' | 'deny'>): Rich =>
  rich('Answer: ', bold(oneLine(result === 'allowed' ? allow : deny, 60)));

function renderSubject(view: View): CardPart[] {
  const { card } = view;
  const { subject } = card;
  switch (subject.kind) {
    case 'command': {
      const says = subject.description && italic(`Claude says: ${oneLine(subject.description, 160)}`);
      const details = [triggerLine(card, subject.command), rich('In ', pathLine(subject.cwd)), says || null];
      return renderCall(view, { text: subject.command, language: 'bash', fileName: 'command.txt', details });
    }
    case 'edit':
      return renderEdit(view, subject.path, subject.diff);
    case 'tool': {
      const title = rich(bold(oneLine(card.tool, 60)), ' ', code(oneLine(subject.summary, 140)));
      const text = Object.keys(card.input).length > 0 ? JSON.stringify(card.input, null, 2) : '';
      return renderCall(view, { title, text, language: 'json', fileName: 'input.json' });
    }
    case 'trust': {
      const body = lines(heading(card), pathLine(subject.folder), oneLine(card.reason, 300), ...cautions(card));
      return [{ name: 'text', message: { body, buttons: buttons(view) } }];
    }
    case 'dialog': {
      const pick = !card.outcome && subject.items.length > 0 && italic('To pick only some, open it in the app.');
      const title = bold(oneLine(subject.title, 100));
      const answer = card.outcome?.by && card.outcome.by.via !== 'desk' && answerLine(card.outcome, subject);
      return renderCall(view, {
        title,
        text: subject.text,
        language: '',
        fileName: 'dialog.txt',
        details: [pick, answer],
      });
    }
    case 'form': {
      const { server, message, url, fields } = subject;
      const text = [message, url, ...fields.map(({ title }) => `• ${title}`)].filter(Boolean).join('\n');
      const how = url
        ? 'Accept once you have visited that address.'
        : 'Fill it in in the app, or with "aipager approve".';
      const details = [!card.outcome && (Boolean(url) || fields.length > 0) && italic(how)];
      const title = rich('The MCP server ', code(oneLine(server, 60)), ' asks:');
      return renderCall(view, { title, text, language: '', fileName: 'form.txt', details });
    }
    case 'plan':
      return plan(view, subject.plan);
    case 'question':
      return subject.questions.map((one, index, all) => question(view, one, index, all.length));
  }
}

/** While device pairing is on, a chat learns only that there is a request. */
export function renderWithoutContent({ card, open }: View): CardPart[] {
  const body = rich(card.outcome ? 'A request has been closed.' : '🔔 A request is waiting. Answer it in the app.');
  return [{ name: 'sealed', message: { body, buttons: card.outcome || open.length === 0 ? [] : [open] } }];
}
