import { expect, onTestFinished, test, vi } from 'vitest';
import { openCore } from '../access/core.fixture.ts';
import { release } from './release.ts';
import { sweepRequests } from './sweep.ts';

vi.mock('./release.ts');

test('a timeout that could not be stored is tried again', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  vi.mocked(release).mockImplementationOnce(() => {
    throw new Error('database or disk is full');
  });
  const requests = { open: () => [{ approval: { createdAt: 0 }, stage: 'dialog' }] };
  sweepRequests({ ...openCore({ autonomy: { approval_timeout_minutes: 1 } }), requests });
  vi.advanceTimersByTime(2000);
  expect(release).toHaveBeenCalledTimes(2);
});
