import { isAutoContinue } from '../../server/claude/usage-limit.ts';
import { orNull } from '../../server/contract/errors.ts';
import { GO_ON } from '../../server/usage/continuation.ts';
import { deathBetween } from './deaths.ts';
import type { Evidence } from './evidence.ts';
import { checkFailures } from './failures.ts';
import { callMark, type Ledger, type ModelRequest, messageMarks } from './ledger.ts';
import { keyOf, type Mirror } from './mirror.ts';
import type { Heard } from './witnesses.ts';

const RESULT = { allow: 'allowed', deny: 'denied' };
const CHAT_WORD = { allowed: 'Allowed', denied: 'Denied', withdrawn: 'No longer asked' };

const promptOf = (heard: Heard[], mark: string) => heard.find(({ prompt = '' }) => messageMarks(prompt).includes(mark));
const lineOf = (events: Evidence['events'], mark: string) =>
  events.find(({ type, text }) => type === 'message' && messageMarks(text).includes(mark));
const callOf = (events: Evidence['events'], mark: string) =>
  events.find(({ type, tool, input }) => type === 'tool' && tool !== 'Agent' && callMark(input) === mark);
export const isContinuation = ({ prompt = '' }: Heard) => prompt.includes(GO_ON) || isAutoContinue(prompt);

/** Whether Claude Code took a prompt into a turn that an earlier prompt had begun. */
export const hasJoined = (heard: Heard[], one: Heard) => heard.find(({ turn }) => turn === one.turn) !== one;

/** Every call that ran had an allow, ran once, and is in the timeline. */
export function* checkCalls(ledger: Ledger, { runs, events, requests }: Evidence) {
  for (const [mark, kind] of ledger.calls) {
    const ran = runs.get(mark) ?? 0;
    const shown = callOf(events, mark);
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
    const { state } = callOf(events, mark) ?? {};
    if (outcome.by && !answers.some(isOutcome)) yield `${said}, which gave no such answer.`;
    // No hook of the run's answers a request, and a full disk is no reason to deny one.
    if (!outcome.by && outcome.result !== 'withdrawn') yield `${said} by nobody: ${outcome.note}`;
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
export function* checkMessages(ledger: Ledger, { heard, events, chat }: Evidence) {
  const submitted = heard.flatMap(({ prompt = '' }) => messageMarks(prompt));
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

/** A message is shown in the turn that took it, and those of the app's that wait their turn keep their order. */
export function* checkSteering(ledger: Ledger, { heard, readIn, events }: Evidence) {
  const latest = new Map<string, { mark: string; at: number }>();
  for (const [mark, { session, isCorrection }] of ledger.messages) {
    const [taken, line] = [promptOf(heard, mark), lineOf(events, mark)];
    if (!taken || line?.state !== 'delivered') continue;
    if (taken.session !== session) yield `${mark} was for ${session}, and reached ${taken.session}.`;
    // Corrections that are typed together are one prompt, whose first line names the turn.
    const { turnId } = lineOf(events, messageMarks(taken.prompt)[0]) ?? {};
    // A correction that its turn has not read goes into a later one, and no hook tells of that.
    const turn = (isCorrection && readIn.get(mark)) || taken.turn;
    if (turnId !== turn) yield `${mark} is shown in turn ${turnId}, and was taken in ${turn}.`;
    if (isCorrection) continue;
    const opening = heard.find(({ turn }) => turn === taken.turn);
    const [host] = opening === taken ? [] : messageMarks(opening.prompt);
    if (host) yield `${mark} is no correction, and joined the turn of ${host}.`;
    if (latest.get(session)?.at > taken.at) yield `${mark} overtook ${latest.get(session).mark}.`;
    latest.set(session, { mark, at: taken.at });
  }
}

/** A background shell is shown as it ended, and only a stop or its session's death cuts it short. */
export function* checkBackground(
  ledger: Ledger,
  { runs, ended, alive, heard, events, tasks }: Evidence,
  mirror: Mirror,
) {
  for (const [mark, { session, at, exitCode, isStopped }] of ledger.shells) {
    if (!runs.has(mark)) continue;
    const shown = callOf(events, mark) ?? {};
    const { state } = shown;
    const real = ended.includes(mark) ? (exitCode ? 'failed' : 'done') : undefined;
    const said = `${mark} is shown as ${state}, and`;
    if (alive.includes(mark)) yield `${said} still runs.`;
    else if (state === real) continue;
    else if (state === 'done' || (state === 'failed' && real))
      yield `${said} ${real ? `exited with ${exitCode}` : 'did not end'}.`;
    else if (isStopped || deathBetween(ledger, heard, session, at, mirror.since.get(keyOf(shown))?.at)) continue;
    else yield `${said} ${real ? `exited with ${exitCode}` : 'was cut short'} with no stop and no kill.`;
  }
  for (const { kind, title, state } of tasks)
    if (['running', 'stopping'].includes(state)) yield `The ${kind} "${title}" is still listed as ${state}.`;
}

/** Work that a usage limit cut short goes on before any other, and nothing is told to go on twice. */
export function* checkLimits(ledger: Ledger, { heard, readIn }: Evidence) {
  for (const { session, at, task, refusal } of ledger.modelRequests) {
    if (refusal !== 'quota' || !task) continue;
    // A correction that was typed into the turn is part of its work, though its hook may come after the refusal.
    const turn = readIn.get(task) ?? heard.find(({ prompt = '' }) => messageMarks(prompt).includes(task))?.turn;
    const isOtherWork = (one) => one.turn !== turn && messageMarks(one.prompt ?? '').length > 0;
    const next = heard.find(
      (one) => one.session === session && one.at > at && (isContinuation(one) || isOtherWork(one)),
    );
    const wasRetried = ledger.modelRequests.some((one) => one.task === task && one.at > at && one.refusal !== 'quota');
    if ((next && isContinuation(next)) || wasRetried || deathBetween(ledger, heard, session, at, next?.at)) continue;
    yield `A usage limit cut ${task} short, and it did not go on.`;
  }
  const before = new Map<string, number>();
  for (const { session, at } of heard.filter(isContinuation)) {
    const isCause = (one: ModelRequest) =>
      one.session === session &&
      ['quota', 429].includes(one.refusal) &&
      one.at > (before.get(session) ?? 0) &&
      one.at < at;
    if (!ledger.modelRequests.some(isCause))
      yield `${session} was told to go on at ${at}, with no limit to go on from.`;
    before.set(session, at);
  }
}

/** An app that stayed open through it all shows what is stored. */
export function* checkMirror(_: Ledger, { events }: Evidence, mirror: Mirror) {
  if (mirror.events.size === 0) yield 'The app received nothing.';
  const stored = new Map(events.map((event) => [keyOf(event), event]));
  for (const [key, { id, rev, type, state, text }] of mirror.events) {
    // A line of the hub's own has no lasting revision.
    const real = stored.get(key);
    const isSame = real && (id < 0 || real.rev === rev) && real.state === state && real.text === text;
    if (!isSame) yield `The app shows event ${key} (${type}, ${state}) as it is not stored.`;
  }
  for (const [id, text] of mirror.messages)
    if (!events.some(({ messageId }) => messageId === id)) yield `The app showed "${text}", which was never stored.`;
  for (const [key, { type }] of stored) if (!mirror.events.has(key)) yield `The app missed event ${key} (${type}).`;
  for (const card of mirror.pending.values()) yield `The app still shows ${callMark(card.input)}'s request.`;
}

/** The checks of what may still be on its way. */
export const CHECKS = [
  checkCalls,
  checkRequests,
  checkMessages,
  checkFailures,
  checkSteering,
  checkBackground,
  checkLimits,
  checkMirror,
];

/** Work that began on a full disk reports its failure a little later. */
const REPORT_MS = 10_000;

/** The daemon logged no error but a failed write, at a time when the run made writes fail. */
export function* checkLog(log: string, diskFaults: Ledger['diskFaults']) {
  // A line that a full disk has torn is followed by the next with no break.
  for (const line of log.split(/\n|(?=\{"level":\d+,"time")/)) {
    const { level, time } = orNull(() => JSON.parse(line)) ?? {};
    const isExplained =
      /disk I\/O|disk is full|EFBIG|ENOSPC|No space left/.test(line) &&
      diskFaults.some(({ from, to }) => time >= from && time <= to + REPORT_MS);
    if (level >= 50 && !isExplained) yield `The log has an error: ${line}`;
  }
}
