import { expect, test } from 'vitest';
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

test('news of the kill that comes after a resume says who stopped it', async () => {
  const { services, notify, answers } = withShell();
  await services.estop.engage(OWNER);
  services.estop.resume(OWNER);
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
