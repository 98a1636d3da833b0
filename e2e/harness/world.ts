import { test as base } from '@playwright/test';
import { startWorld, type World } from './start-world.ts';

export { expect } from '@playwright/test';
export { bash } from '../stand-ins/model.ts';
export { OWNER, type World } from './start-world.ts';
export { until } from './until.ts';

/** `world` is set up but not running: `world.start()` or the first `world.session()` starts the daemon. */
export const test = base.extend<{ world: World }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  async world({}, use, info) {
    const world = await startWorld();
    await use(world);
    if (info.status !== info.expectedStatus) console.log(`The daemon's log:\n${world.log().slice(-4000)}`);
    await world.close();
  },
});
