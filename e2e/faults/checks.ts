import type { Evidence } from './evidence.ts';
import { callMark, type Ledger } from './ledger.ts';
import { keyOf, type Mirror } from './mirror.ts';

const RESULT = { allow: 'allowed', deny: 'denied' };
const CHAT_WORD = { allowed: 'Allowed', denied: 'Denied', withdrawn: 'No longer asked' };

/** Every call that ran had an allow, ran once, and is in the timeline. */
export function* checkCalls(ledger: Ledger, { runs, events, requests }: Evidence) {
  for (const [mark, kind] of ledger.calls) {
    const ran = runs.get(mark) ?? 0;
    const shown = events.find(
      ({ type, tool, input }) => type === 'tool' && tool !== 'Agent' && callMark(input) === mark,
    );
    const asked = requests.filter(({ input }) => callMark(input) === mark);
    const allows = ledger.answers.filter(
      ({ request, decision }) => decision === 'allow' && asked.some(({ id }) => id === request),
    );
    if (ran > 1) yield `${mark} ran ${ran} times.`;
    if (ran && kind === 'barred') yield `${mark} ran against a deny rule.`;
    if (ran && kind === 'asked' && allows.length === 0) yield `${mark} ran, and nobody allowed it.`;
    if (ran && (!shown || shown.state === 'denied')) yield `${mark} ran, and is shown as ${shown?.state ?? 'nothing'}.`;
    if (!ran && shown?.state === 'done') yield `${mark} is shown as done, and did not run.`;
    if (['asked', 'running'].includes(shown?.state)) yield `${mark} is still shown as ${shown.state}.`;
    if (asked.length > 1) yield `${mark} raised ${asked.length} requests.`;
  }
}

/** Every request has one outcome, which someone gave, which agrees with what ran, and which its chat card shows. */
export function* checkRequests(ledger: Ledger, { runs, events, requests, chat }: Evidence) {
  for (const { id, input, outcome } of requests) {
    const mark = callMark(input);
    const said = `${mark}'s request is ${outcome?.result ?? 'open'}${outcome?.by ? ` by ${outcome.by.via}` : ''}`;
    if (!outcome) {
      yield `${said}.`;
      continue;
    }
    const answers = ledger.answers.filter(({ request }) => request === id);
    const accepted = answers.filter((answer) => answer.accepted);
    const isOutcome = ({ via, decision }) => via === outcome.by?.via && RESULT[decision] === outcome.result;
    const { state } = events.find((event) => event.type === 'tool' && callMark(event.input) === mark) ?? {};
    if (outcome.by && !answers.some(isOutcome)) yield `${said}, which gave no such answer.`;
    if (accepted.length > 1) yield `${said}, and ${accepted.length} answers were accepted.`;
    // A key at the desk sends no event, so its win can come to light after another answer was confirmed.
    if (accepted.some((answer) => !isOutcome(answer)) && outcome.by?.via !== 'desk')
      yield `${said}, though another answer was accepted.`;
    if (runs.has(mark) && outcome.result !== 'allowed') yield `${said}, and it ran.`;
    if (!runs.has(mark) && outcome.result === 'allowed' && state !== 'interrupted')
      yield `${said}, did not run, and is shown as ${state}.`;
    // A daemon that dies between sending a card and noting that sends it again, and edits the later one.
    const card = chat.findLast(({ text }) => / want(s|ed) to /.test(text) && callMark(text) === mark);
    if (card && !card.text.split('\n')[0].includes(CHAT_WORD[outcome.result]))
      yield `${said}, and its chat card says: ${card.text.split('\n')[0]}`;
  }
}

/** Every accepted message was delivered once or is shown as failed, and no refused one was delivered. */
export function* checkMessages(ledger: Ledger, { submitted, events, chat }: Evidence) {
  const unstored: string[] = [];
  for (const [mark, { via, accepted, reachedModel }] of ledger.messages) {
    const times = submitted.filter((one) => one === mark).length;
    const lines = events.filter(({ type, text }) => type === 'message' && text.includes(`Task ${mark}`));
    const [line] = lines;
    if (times > 1) yield `${mark} was submitted ${times} times.`;
    if (lines.length > 1) yield `${mark} is in the timeline ${lines.length} times.`;
    if (!line) {
      if (times > 0 || reachedModel) yield `${mark} reached Claude, and is not in the timeline.`;
      else if (via === 'chat') unstored.push(mark);
      else if (accepted) yield `${mark} was accepted, and is lost.`;
    } else if (!accepted) yield `${mark} was refused, and is ${line.state}.`;
    else if (line.state === 'delivered' && !reachedModel) {
      const turn = events.slice(events.indexOf(line)).find(({ type }) => type === 'turn');
      const isCutShort = turn?.sessionId === line.sessionId && turn.outcome !== 'done';
      if (!isCutShort) yield `${mark} is shown as delivered, and the model never saw it.`;
    } else if (!['delivered', 'failed'].includes(line.state)) yield `${mark} is still ${line.state}.`;
  }
  const refusals = chat.filter(({ text }) => /not passed on|then send this again|That failed/.test(text)).length;
  if (unstored.length > refusals) yield `The chat refused ${refusals} messages, and lost some of ${unstored}.`;
}

/** An app that stayed open through it all shows what is stored. */
export function* checkMirror(mirror: Mirror, { events }: Evidence) {
  const stored = new Map(events.map((event) => [keyOf(event), event]));
  for (const [key, { id, rev, type, state }] of mirror.events) {
    // A line of the hub's own has no lasting revision.
    const isSame = id < 0 ? stored.get(key)?.state === state : stored.get(key)?.rev === rev;
    if (!isSame) yield `The app shows event ${key} (${type}, ${state}) as it is not stored.`;
  }
  for (const [id, text] of mirror.messages)
    if (!events.some(({ messageId }) => messageId === id)) yield `The app showed "${text}", which was never stored.`;
  for (const [key, { type }] of stored) if (!mirror.events.has(key)) yield `The app missed event ${key} (${type}).`;
  for (const card of mirror.pending.values()) yield `The app still shows ${callMark(card.input)}'s request.`;
}

/** The daemon logged no error that a full disk does not explain. */
export function* checkLog(log: string) {
  const errors = log.split('\n').filter((line) => line.startsWith('{"level":50') && line.endsWith('"}'));
  for (const line of errors) if (!/disk I\/O|disk is full|EFBIG/.test(line)) yield `The log has an error: ${line}`;
}
