import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DEVELOPER, OWNER } from '../../access/access.fixture.ts';
import { openAsking } from '../asking.fixture.ts';

const bash = (command: string, more = {}) => ['Bash', { command, ...more }] as const;
const ALLOW_MAKE = { set: ['permissions', 'allow'], value: ['Bash(make *)'] };

test('a waiting card that a new rule covers resolves itself, and names the rule and no person', async () => {
  const { call, audit } = openAsking({ security: { audit: { enabled: true } } });
  const [first, second, other] = ['make a', 'make b', 'touch c'].map((command) => call(...bash(command)));
  await first.answer({ always: { rules: ['Bash(make *)'], scope: 'session' } });
  expect([second.told()?.decision, second.card().outcome, other.told()]).toEqual(['allow', null, undefined]);
  second.taken();
  const note = 'It no longer needs an answer. The rule Bash(make *) allows it.';
  expect(second.card().outcome).toEqual({ result: 'allowed', by: null, note });
  expect(second.row()).toMatchObject({ state: 'running', decision: { verdict: 'allow', layer: 'allow_rule' } });
  expect([second.row().answeredBy, second.row().output]).toEqual([undefined, undefined]);
  expect(JSON.stringify(await audit.list(OWNER, { limit: 20 }))).toContain(note);
});

test('a No at the desk that came first is what the card and the timeline say', () => {
  const { call, settings, emit } = openAsking();
  const request = call(...bash('make'));
  settings.edit(ALLOW_MAKE);
  emit({ type: 'wait.ended', endedWaitId: request.waitId, how: 'desk_no' });
  expect(request.row()).toMatchObject({ state: 'denied', decision: { verdict: 'ask' }, answeredBy: { via: 'desk' } });
});

test('a covered edit waits for a person if its file has changed, or if another call is about to write it', async () => {
  const { call, project } = openAsking();
  const write = (name) => call('Write', { file_path: `${project}/src/${name}`, content: 'From Claude\n' });
  const [first, rival, changed, other] = ['a.js', 'a.js', 'b.js', 'c.js'].map(write);
  fs.mkdirSync(`${project}/src`);
  fs.writeFileSync(`${project}/src/b.js`, 'By hand\n');
  await first.answer({ always: { rules: ['Edit(/src/**)'], scope: 'session' } });
  expect([rival, changed, other].map(({ told }) => told()?.decision)).toEqual([undefined, undefined, 'allow']);
});

test("a session's own switch does not let what cannot be undone run unasked", async () => {
  const { call } = openAsking();
  const clearing = call(...bash('git stash clear'));
  expect(clearing.card().offersAutoAllow).toBe(false);
  await call(...bash('make')).answer({ autoAllow: true });
  expect(clearing.told()).toBeUndefined();
  expect(call(...bash('git clean -fdx')).card().decision.stake).toBe('irreversible');
});

test('an escape waits for a person under an allow rule, and runs once an exception names it', () => {
  const { call, settings, project } = openAsking();
  const leaving = call(...bash('make', { dangerouslyDisableSandbox: true }));
  settings.edit(ALLOW_MAKE);
  expect(leaving.told()).toBeUndefined();
  settings.edit({ set: ['security', 'sandbox', 'escapes'], value: [{ project, prefix: 'make' }] });
  expect(leaving.told()).toMatchObject({ decision: 'allow' });
});

test('a change in plan mode and a call that Claude Code asks about itself wait for a person', () => {
  const { call, settings, ask, answers } = openAsking();
  const planning = call(...bash('make'), true);
  const own = ask('ls');
  settings.edit(ALLOW_MAKE);
  expect([planning.told(), answers.find(({ waitId }) => waitId === own)]).toEqual([undefined, undefined]);
});

test('a call that needs a one-time code waits for a person, also when codes came on after it asked', () => {
  const { call, settings } = openAsking();
  const before = call(...bash('make a'));
  settings.edit({ set: ['security', 'otp', 'enabled'], value: true });
  const after = call(...bash('make b'));
  settings.edit(ALLOW_MAKE);
  expect([before.told(), after.told(), after.card().needsCode]).toEqual([undefined, undefined, true]);
});

test('a call in a turn that the injection guard marked waits for a person', () => {
  const { settings, db, id, ask, answers } = openAsking({ security: { injection_guard: { action: 'ask' } } });
  const marked = JSON.stringify({ authors: [OWNER], atDesk: false, warning: 'A file gave orders.' });
  db.run("INSERT INTO authorships VALUES (?, 'turn:t', ?)", id, marked);
  ask('make');
  settings.edit(ALLOW_MAKE, { set: ['security', 'injection_guard', 'action'], value: 'warn' });
  expect(answers).toEqual([]);
});

test('an allow can let sandboxed work run unasked, which frees the cards that this covers', async () => {
  const { call, records, id, timeline } = openAsking();
  const [first, second] = [call(...bash('make a')), call(...bash('make b'))];
  const fetch = call('WebFetch', { url: 'https://example.com/' });
  expect([first, fetch].map(({ card }) => card().offersAutoAllow)).toEqual([true, false]);
  await first.answer({ autoAllow: true });
  expect([records.get(id).autoAllow, second.told()?.decision, fetch.told()]).toEqual([true, 'allow', undefined]);
  expect(call(...bash('make c')).row().decision.layer).toBe('auto_allow');
  expect(timeline('notice')).toMatchObject([{ text: 'Owner let sandboxed work run unasked in this session.' }]);
});

test('a plan offers it too', async () => {
  const { call, records, id } = openAsking();
  const plan = call('ExitPlanMode', { plan: 'Paint it.' }, true);
  expect(plan.card().offersAutoAllow).toBe(true);
  await plan.answer({ autoAllow: true });
  expect(records.get(id).autoAllow).toBe(true);
});

test('it is neither offered to nor taken from someone who may not change the session', async () => {
  const request = openAsking().call(...bash('make'));
  expect(request.card(DEVELOPER)).toMatchObject({ offersAutoAllow: false, cannotAllow: null });
  await expect(request.answer({ autoAllow: true }, DEVELOPER)).rejects.toThrow("other people's sessions");
  expect(request.told()).toBeUndefined();
});

test('it is neither offered nor taken without a working sandbox', async () => {
  const { call, records, id } = openAsking();
  records.update(id, { launch: { at: 1, version: '', sandbox: { state: 'unavailable', warnings: [] }, walls: null } });
  const request = call(...bash('make'));
  expect(request.card().offersAutoAllow).toBe(false);
  await expect(request.answer({ autoAllow: true })).rejects.toThrow('no working sandbox');
});

test('it stays off when the desk says No first', async () => {
  const { call, approvals, emit, records, id } = openAsking();
  const { waitId } = call(...bash('make'));
  const answered = approvals.answer(OWNER, waitId, { decision: 'allow', autoAllow: true });
  emit({ type: 'wait.ended', endedWaitId: waitId, how: 'desk_no' });
  await expect(answered).rejects.toThrow('already denied');
  expect(records.get(id).autoAllow).toBeNull();
});
