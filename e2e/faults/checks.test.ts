import { expect, test } from 'vitest';
import { GO_ON } from '../../server/usage/continuation.ts';
import { CHECKS, checkLimits, checkLog } from './checks.ts';
import { createLedger } from './ledger.ts';
import { keyOf } from './mirror.ts';
import { addUp, reportOf } from './report.ts';

const session = 'work-1';

/**
 * A run in which all went well. m1x began a turn with an allowed call, a barred one and two shells, and m2x corrected
 * it. A usage limit cut m3x short, which went on. Claude was killed at 900 with m4x queued, and was back at 1000.
 */
function goodRun() {
  const ledger = createLedger(() => {});
  let id = 0;
  const event = (fields) => ({ id: ++id, rev: id, sessionId: 's', session, at: 0, ...fields });
  function message(mark: string, sentAt: number, fields, isCorrection = false) {
    const reachedModel = fields.state !== 'failed';
    ledger.messages.set(mark, { session, via: 'app', isCorrection, sentAt, accepted: true, reachedModel });
    return event({ type: 'message', messageId: mark, text: `Task ${mark}`, state: 'delivered', ...fields });
  }
  function call(mark: string, kind, state: string) {
    ledger.calls.set(mark, kind);
    return event({ type: 'tool', tool: 'Bash', input: { command: `./mark ${kind} ${mark}` }, state });
  }
  const shown = {
    first: message('m1x', 100, { turnId: 't1' }),
    asked: call('c1x', 'asked', 'done'),
    barred: call('c2x', 'barred', 'denied'),
    shell: call('c3x', 'free', 'failed'),
    server: call('c4x', 'free', 'interrupted'),
    correction: message('m2x', 200, { turnId: 't1' }, true),
    turn: event({ type: 'turn', outcome: 'done' }),
    limited: message('m3x', 500, { turnId: 't2' }),
    failed: message('m4x', 800, { state: 'failed', error: 'The session ended first.' }),
  };
  const hear = (at: number, prompt?: string, turn?: string, claude = 7) => ({ session, at, claude, prompt, turn });
  const heard = {
    first: hear(110, 'Task m1x', 't1'),
    correction: hear(210, 'Task m2x', 't1'),
    limited: hear(510, 'Task m3x', 't2'),
    continued: hear(700, GO_ON, 't3'),
    back: hear(1000, undefined, undefined, 8),
  };
  ledger.shells.set('c3x', { session, at: 150, exitCode: 3, isStopped: false });
  ledger.shells.set('c4x', { session, at: 160, isStopped: true });
  ledger.answers.push({ session, request: 'r1', via: 'app', decision: 'allow', accepted: true });
  ledger.modelRequests.push({ session, at: 520, task: 'm3x', refusal: 'quota' });
  ledger.deaths.push({ session, cause: 'Claude killed', at: 900, claude: 7 });
  const request = { id: 'r1', input: shown.asked.input, outcome: { result: 'allowed', by: { via: 'app' } } };
  const evidence = {
    runs: new Map(['c1x', 'c3x', 'c4x'].map((mark) => [mark, 1])),
    ended: ['c1x', 'c3x'],
    alive: [],
    heard: Object.values(heard),
    readIn: new Map([['m2x', 't1']]),
    events: Object.values(shown),
    tasks: [{ kind: 'shell', title: 'c3x', state: 'failed' }],
    requests: [request],
    chat: [{ text: 'Allowed\nClaude wanted to run c1x' }],
  };
  const mirror = {
    events: new Map(evidence.events.map((one) => [keyOf(one), one])),
    since: new Map(evidence.events.map((one) => [keyOf(one), { at: one === shown.failed ? 950 : 400 }])),
    messages: new Map([['m1x', 'Task m1x']]),
    pending: new Map(),
  };
  const drop = (one) => {
    for (const list of [evidence.events, evidence.heard]) if (list.includes(one)) list.splice(list.indexOf(one), 1);
  };
  return { ledger, evidence, mirror, shown, heard, request, hear, drop };
}
type Run = ReturnType<typeof goodRun>;
const findings = ({ ledger, evidence, mirror }) => CHECKS.flatMap((check) => [...check(ledger, evidence, mirror)]);
const set = Object.assign;

test('a run in which all went well has no finding', () => expect(findings(goodRun())).toEqual([]));

test('a correction that its turn did not read must be shown in the turn that read it', () => {
  for (const [turnId, expected] of [
    ['own', []],
    ['t1', ['m2x is shown in turn t1, and was taken in own.']],
    ['t2', ['m2x is shown in turn t2, and was taken in own.']],
  ]) {
    const run = goodRun();
    run.evidence.readIn.set('m2x', 'own');
    set(run.shown.correction, { turnId });
    expect(findings(run)).toEqual(expected);
  }
});

/** What must be found, and the one change to the evidence that shows it. */
const BAD: Record<string, (run: Run) => unknown> = {
  'c1x ran 2 times': ({ evidence }) => evidence.runs.set('c1x', 2),
  'c2x ran against a deny rule': ({ evidence }) => evidence.runs.set('c2x', 1),
  'c1x ran, and nobody allowed it': ({ ledger }) => set(ledger.answers[0], { request: 'another' }),
  'c1x ran, and is shown as denied': ({ shown }) => set(shown.asked, { state: 'denied' }),
  'c1x ran, and is shown as nothing': ({ shown, drop }) => drop(shown.asked),
  'c1x is shown as done, and did not run': ({ evidence }) => evidence.runs.delete('c1x'),
  'c1x is still shown as running': ({ shown }) => set(shown.asked, { state: 'running' }),
  'c1x raised 2 requests': ({ evidence, request }) => evidence.requests.push(request),

  "c1x's request is open": ({ request }) => set(request, { outcome: null }),
  'by chat, which gave no such answer': ({ request }) => set(request.outcome.by, { via: 'chat' }),
  '2 answers were accepted': ({ ledger }) => ledger.answers.push(ledger.answers[0]),
  'though another answer was accepted': ({ ledger }) => set(ledger.answers[0], { decision: 'deny' }),
  'is denied by app, and it ran': ({ request }) => set(request.outcome, { result: 'denied' }),
  'is allowed by nobody': ({ request }) => set(request.outcome, { by: null }),
  'did not run, and is shown as done': ({ evidence }) => evidence.runs.delete('c1x'),
  'its chat card says: Denied': ({ evidence }) => evidence.chat.push({ text: 'Denied\nClaude wanted to run c1x' }),

  'm1x was submitted 2 times': ({ evidence, hear }) => evidence.heard.push(hear(1100, 'Task m1x', 't4')),
  'm1x is in the timeline 2 times': ({ evidence, shown }) => evidence.events.push(shown.first),
  'm1x reached Claude, and is not in the timeline': ({ shown, drop }) => drop(shown.first),
  'm4x was accepted, and is lost': ({ shown, drop }) => drop(shown.failed),
  'm1x was refused, and is delivered': ({ ledger }) => set(ledger.messages.get('m1x'), { accepted: false }),
  'm2x is shown as delivered, and the model never saw it': ({ ledger }) =>
    set(ledger.messages.get('m2x'), { reachedModel: false }),
  'm4x is still queued': ({ shown }) => set(shown.failed, { state: 'queued' }),
  'The chat refused 0 messages, and lost some of m4x': ({ ledger, shown, drop }) => {
    set(ledger.messages.get('m4x'), { via: 'chat' });
    drop(shown.failed);
  },
  'm4x failed, and not because its session died': ({ shown }) => set(shown.failed, { error: 'It was not taken.' }),

  'm2x is shown in turn t2, and was taken in t1': ({ shown }) => set(shown.correction, { turnId: 't2' }),
  'm2x was for work-1, and reached work-2': ({ heard }) => set(heard.correction, { session: 'work-2' }),
  'm2x is no correction, and joined the turn of m1x': ({ ledger }) =>
    set(ledger.messages.get('m2x'), { isCorrection: false }),
  'm3x overtook m1x': ({ heard }) => set(heard.limited, { at: 105 }),

  'c4x is shown as interrupted, and still runs': ({ evidence }) => evidence.alive.push('c4x'),
  'c3x is shown as done, and exited with 3': ({ shown }) => set(shown.shell, { state: 'done' }),
  'c4x is shown as done, and did not end': ({ shown }) => set(shown.server, { state: 'done' }),
  'c3x is shown as failed, and exited with 0': ({ ledger }) => set(ledger.shells.get('c3x'), { exitCode: 0 }),
  'c3x is shown as unknown, and exited with 3 with no stop': ({ shown }) => set(shown.shell, { state: 'unknown' }),
  'was cut short with no stop and no kill': ({ ledger }) => set(ledger.shells.get('c4x'), { isStopped: false }),
  'is still listed as stopping': ({ evidence }) => set(evidence.tasks[0], { state: 'stopping' }),

  'A usage limit cut m3x short, and it did not go on': ({ heard }) => set(heard.continued, { prompt: 'Task m4x' }),
  'told to go on at 750, with no limit': ({ evidence, hear }) => evidence.heard.push(hear(750, GO_ON, 't4')),
  'told to go on at 700, with no limit': ({ ledger }) => set(ledger.modelRequests[0], { refusal: 500 }),

  'The app received nothing': ({ mirror, evidence }) => [mirror.events.clear(), evidence.events.splice(0)],
  'The app missed event s m1x': ({ mirror }) => mirror.events.clear(),
  'The app missed event s 7 (turn)': ({ mirror, shown }) => mirror.events.delete(keyOf(shown.turn)),
  'The app shows event s 2 (tool, done) as it is not': ({ mirror, shown }) =>
    mirror.events.set('s 2', { ...shown.asked, rev: 0 }),
  'The app shows event s 2 (tool, denied) as it is not': ({ mirror, shown }) =>
    mirror.events.set('s 2', { ...shown.asked, state: 'denied' }),
  'The app shows event s 99': ({ mirror, shown }) => mirror.events.set('s 99', shown.turn),
  'The app showed "Ghost", which was never stored': ({ mirror }) => mirror.messages.set('ghost', 'Ghost'),
  "The app still shows c1x's request": ({ mirror, request }) => mirror.pending.set('r1', request),
};

test.each(Object.keys(BAD))('it is found that %s', (finding) => {
  const run = goodRun();
  BAD[finding](run);
  expect(findings(run)).toContainEqual(expect.stringContaining(finding));
});

test.each<[string, (run: Run) => unknown]>([
  ['there was no kill', ({ ledger }) => ledger.deaths.pop()],
  ['the kill was of another session', ({ ledger }) => set(ledger.deaths[0], { session: 'work-2' })],
  ['it failed before the kill', ({ ledger }) => set(ledger.deaths[0], { at: 960 })],
  ['it was sent once Claude was back', ({ ledger }) => set(ledger.messages.get('m4x'), { sentAt: 1001 })],
])('a message that says that its session ended is a violation if %s', (_, spoil) => {
  const run = goodRun();
  spoil(run);
  expect(findings(run)).toEqual(['m4x failed, and its session did not die: The session ended first.']);
});

test('only a correction of the turn that a limit cut short may come before it goes on, and it must still go on', () => {
  const found = (turn: string, goesOn: boolean) => {
    const { ledger, evidence, heard, hear, drop } = goodRun();
    ledger.deaths.pop();
    evidence.heard.splice(evidence.heard.indexOf(heard.continued), 0, hear(530, 'Task m5x', turn));
    if (!goesOn) drop(heard.continued);
    return [...checkLimits(ledger, evidence)];
  };
  expect(found('t2', true)).toEqual([]);
  for (const one of [found('t2', false), found('other', true)])
    expect(one).toEqual(['A usage limit cut m3x short, and it did not go on.']);
});

test('the log may have a failed write only while the run makes writes fail, and no other error', () => {
  const line = (time: number, msg: string) => `${JSON.stringify({ level: 50, time, msg })}\n`;
  const found = (log: string) => [...checkLog(log, [{ from: 100_000, to: 101_000 }])].length;
  expect(found(line(100_500, 'ENOSPC'))).toBe(0);
  expect(found(line(99_000, 'ENOSPC') + line(200_000, 'ENOSPC'))).toBe(2);
  expect(found(line(100_500, 'TypeError'))).toBe(1);
  expect(found(line(100_500, 'ENOSPC again').slice(0, -4) + line(100_600, 'TypeError'))).toBe(1);
});

test('reports count failures by cause, and add up with every violation', () => {
  const { ledger, evidence, mirror } = goodRun();
  const report = reportOf(ledger, evidence, mirror, ['Claude killed']);
  expect(addUp([report, { violations: ['One'] }, { ...report, violations: ['Two'] }])).toMatchObject({
    struck: { 'Claude killed': 2 },
    messages: { delivered: 6, failed: 2 },
    failures: { 'Claude killed: The session ended first.': 2 },
    corrections: { 'joined a turn': 2 },
    limits: { refused: 2, continued: 2 },
    violations: ['One', 'Two'],
  });
});
