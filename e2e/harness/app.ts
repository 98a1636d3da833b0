import type { Person } from './api.ts';
import { type App, type Look, openPage } from './page.ts';
import { expect, test as worldTest } from './world.ts';

export type { App };
export { expect };

type Options = Look & {
  /** The Telegram account that opens the app. The owner by default. */
  person?: Person;
  /** Launch data as it is, in place of `person`'s. */
  initData?: string;
  /** Another address of the same daemon, such as a tunnel's. */
  url?: string;
};

export type OpenApp = (options?: Options) => Promise<App>;

/** `world`, and `openApp`: each call is another device. A test fails if any of them logged an error. */
export const test = worldTest.extend<{ openApp: OpenApp }>({
  async openApp({ world, browser }, use) {
    const apps: App[] = [];
    await use(async ({ person, initData = world.initData(person), url = world.appUrl, ...look } = {}) => {
      const app = await openPage(browser, url, initData, look);
      apps.push(app);
      return app;
    });
    const faults = apps.flatMap((app) => [...app.faults]);
    await Promise.all(apps.map((app) => app.close()));
    expect(faults, 'errors in the browser').toEqual([]);
  },
});
