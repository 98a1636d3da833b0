import { onTestFinished, vi } from 'vitest';
import { CLI, openAccess } from '../access/access.fixture.ts';
import { createGuards } from './guards.ts';
import { createRedactor } from './redactor.ts';

/** The real guards in a scratch home. `restart` makes them anew on the same files. */
export function openGuards(security = {}, more = {}) {
  const core = openAccess({ security, ...more });
  const redactor = createRedactor(core);
  function restart() {
    const guards = createGuards({ ...core, redactor });
    onTestFinished(guards.estop.close);
    onTestFinished(guards.audit.close);
    return guards;
  }
  const guards = restart();
  const actions = async () =>
    (await guards.audit.list(CLI, { limit: 500 })).entries.map(({ action }) => action).reverse();
  return { ...core, ...guards, redactor, restart, actions };
}

/** Stops the clock. The returned function moves it on by so many minutes. */
export function holdClock() {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  return (minutes: number) => vi.setSystemTime(Date.now() + minutes * 60_000);
}
