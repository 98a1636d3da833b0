import { afterEach, expect, test, vi } from 'vitest';
import { openCore } from '../wiring/core.fixture.ts';

afterEach(() => void vi.useRealTimers());

test.each([
  ['its dialog has left the screen', ['dialog', 'busy'], undefined, 'allowed'],
  ['no dialog came, and its command runs', ['busy'], '/output', 'allowed'],
  ['its dialog has not come yet', ['busy'], undefined, undefined],
  ['its dialog is up, and the same command runs from earlier', ['dialog'], '/output', undefined],
])('a request counts as allowed by no person only with a witness: %s', async (_, phases, outputFile, result) => {
  vi.useFakeTimers();
  const { ask, agent, state, approvals } = openCore();
  agent.inspectCommands = () => [{ ports: [], outputFile }];
  const id = ask('make');
  for (const phase of phases) {
    state.phase = phase;
    await vi.advanceTimersByTimeAsync(20_000);
  }
  expect(approvals.peek(id).outcome).toEqual(
    result ? { result, by: null, note: expect.stringContaining('hook') } : null,
  );
});

test('a Yes at the desk is the desk’s, however late the host reports it', async () => {
  vi.useFakeTimers();
  const { ask, emit, state, approvals } = openCore();
  const id = ask('make');
  state.phase = 'dialog';
  await vi.advanceTimersByTimeAsync(2000);
  Object.assign(state, { phase: 'busy', dialogKeyAt: Date.now() });
  await vi.advanceTimersByTimeAsync(20_000);
  emit({ type: 'wait.ended', endedWaitId: id, how: 'desk_yes' });
  expect(approvals.peek(id).outcome).toMatchObject({ result: 'allowed', by: { via: 'desk' } });
});

test('a Yes at the desk is the desk’s, though a stalled daemon sees its command before it hears of the key', async () => {
  vi.useFakeTimers();
  const { ask, emit, agent, state, approvals } = openCore();
  agent.inspectCommands = () => [{ ports: [] }];
  const id = ask('make');
  state.phase = 'busy';
  await vi.advanceTimersByTimeAsync(1000);
  agent.inspectCommands = () => [{ ports: [], outputFile: '/output' }];
  await vi.advanceTimersByTimeAsync(1000);
  state.dialogKeyAt = Date.now();
  await vi.advanceTimersByTimeAsync(1000);
  emit({ type: 'wait.ended', endedWaitId: id, how: 'desk_yes' });
  expect(approvals.peek(id).outcome).toMatchObject({ result: 'allowed', by: { via: 'desk' } });
});
