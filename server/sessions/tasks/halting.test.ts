import { expect, test, vi } from 'vitest';
import { OWNER } from '../../access/access.fixture.ts';
import { writeEngaged } from '../../guards/estop-file.ts';
import { openCore } from '../../wiring/core.fixture.ts';

function withShell() {
  const core = openCore();
  const { emit, state } = core;
  function finish(turnId, answer, runningTasks?) {
    emit({ type: 'turn.finished', turnId, answer, runningTasks });
    state.phase = 'idle';
    emit({ type: 'state.changed' });
  }
  finish('first', '', [{ id: 'shell', kind: 'shell', title: 'npm run dev', isBackground: true }]);
  const origin = { kind: 'task', taskId: 'shell', outcome: 'failed', summary: 'It failed with exit code 137.' };
  const notify = (more = { waitId: 'wait' }) =>
    emit({ type: 'turn.started', turnId: 'woken', prompt: '', origin, ...more });
  return {
    ...core,
    finish,
    notify,
    record: () => core.records.get(core.id),
    answered: () => core.chat.filter(({ type }) => type === 'answer'),
  };
}

test.for([
  ['the daemon', ({ services }) => services.estop.engage(OWNER)],
  ['the CLI, before the daemon has seen it', ({ base }) => writeEngaged(base.paths, OWNER.name)],
])(
  'a command killed by an e-stop of %s starts no turn, and Claude hears of it with the next prompt',
  async ([, engage]) => {
    const core = withShell();
    await engage(core);
    core.notify();
    expect(core.answers).toMatchObject([{ waitId: 'wait', decision: 'deny' }]);
    expect(core.record()).toMatchObject({ turn: null, notes: [expect.stringContaining('Do not start it again')] });
    expect(core.timeline('notice')).toMatchObject([{ text: `Owner's e-stop stopped "npm run dev".` }]);
    expect(core.listTasks(OWNER, core.id)).toMatchObject([{ state: 'stopped' }]);
  },
);

test('news of the kill that comes after a resume starts no turn', async () => {
  const { services, notify, answers, record } = withShell();
  await services.estop.engage(OWNER);
  services.estop.resume(OWNER);
  notify();
  expect(answers).toMatchObject([{ decision: 'deny' }]);
  expect(record()).toMatchObject({ turn: null, notes: [expect.stringContaining("Owner's e-stop stopped")] });
});

test('news of the kill that joins a turn after a resume says who stopped it', async () => {
  const { services, notify, answers, emit } = withShell();
  await services.estop.engage(OWNER);
  services.estop.resume(OWNER);
  emit({ type: 'turn.started', turnId: 'woken', prompt: 'Go on', origin: { kind: 'desk' } });
  notify();
  expect(answers).toMatchObject([{ decision: 'none', context: expect.stringContaining("Owner's e-stop stopped") }]);
});

test('a turn that nobody asked for and that could not be prevented sends no answer to the chat during the stop', async () => {
  const { services, notify, finish, answered, emit } = withShell();
  await services.estop.engage(OWNER);
  notify({});
  finish('woken', 'The server died.');
  emit({ type: 'turn.started', turnId: 'scheduled', prompt: 'Check the build', origin: { kind: 'other' } });
  finish('scheduled', 'I cannot.');
  expect(answered()).toEqual([]);
  emit({ type: 'turn.started', turnId: 'typed', prompt: 'What happened?', origin: { kind: 'desk' } });
  finish('typed', 'It was stopped.');
  expect(answered()).toMatchObject([{ text: 'It was stopped.' }]);
});

test('a command killed by a stop that came and went with no daemon is shown as stopped by it', () => {
  const { notify, timeline, record, listTasks, id } = withShell();
  notify({ followsHalt: true });
  expect(timeline('notice')).toMatchObject([{ text: 'The e-stop stopped "npm run dev".' }]);
  expect(record()).toMatchObject({ turn: null, notes: [expect.stringContaining('Do not start it again')] });
  expect(listTasks(OWNER, id)).toMatchObject([{ state: 'stopped' }]);
});

test('scheduled prompts start no turn during the stop, which is said once, and start one after it', async () => {
  const { services, emit, answers, timeline, record } = withShell();
  const origin = { kind: 'unknown' };
  const tick = (id) =>
    emit({ type: 'turn.started', turnId: id, waitId: id, prompt: 'Tick', origin, followsHalt: true });
  await services.estop.engage(OWNER);
  tick('one');
  tick('two');
  expect([record().turn, timeline('message')]).toEqual([null, []]);
  expect(timeline('notice')).toMatchObject([{ text: expect.stringContaining('scheduled prompt was dropped') }]);
  services.estop.resume(OWNER);
  tick('three');
  expect(answers.map(({ decision }) => decision)).toEqual(['deny', 'deny', 'none']);
  expect(timeline('message')).toMatchObject([{ text: 'Tick' }]);
});

test.for([
  ['unknown', []],
  ['desk', [{ text: 'The turn failed.' }]],
])('during the stop, a failed turn reaches the chat only if a person asked for it: %s', async ([kind, told]) => {
  const { services, emit, chat } = withShell();
  await services.estop.engage(OWNER);
  emit({ type: 'turn.started', turnId: 'failing', prompt: 'Check the build', origin: { kind } });
  emit({ type: 'turn.failed', turnId: 'failing', error: 'API Error: 400' });
  expect(chat).toMatchObject(told);
});

test('the Terminal tab takes no key and no text during the stop', async () => {
  const { services, agent, terminal, id } = withShell();
  Object.assign(agent, { press: vi.fn(), paste: vi.fn() });
  await services.estop.engage(OWNER);
  for (const input of [{ text: '!touch bang' }, { key: 'enter' }])
    expect(() => terminal.press(OWNER, id, input)).toThrow('aipager estop resume');
  services.estop.resume(OWNER);
  terminal.press(OWNER, id, { key: 'escape' });
  expect([agent.press.mock.calls, agent.paste.mock.calls]).toEqual([[[id, 'escape']], []]);
});
