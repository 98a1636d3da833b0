import { chromium } from '@playwright/test';
import { executablePath } from '../../playwright.config.ts';
import { EVENTS_PER_TURN, storePast } from '../app/past.ts';
import { openPage } from '../harness/page.ts';
import { startWorld } from '../harness/start-world.ts';
import { type Figure, median } from './figure.ts';

const ROUNDS = 41;

/** In the page: from the tap on a session until the frame after its newest reply is in the document. */
function openAndTime({ name, words }: { name: string; words: string }): Promise<number> {
  const row = [...document.querySelectorAll<HTMLElement>('.session-row')].find((one) =>
    one.textContent.startsWith(name),
  );
  return new Promise((resolve) => {
    const start = performance.now();
    new MutationObserver((_, observer) => {
      if (!document.querySelector('.timeline')?.textContent.includes(words)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    }).observe(document.body, { childList: true, subtree: true });
    row.click();
  });
}

/** Each session has a daemon and a database to itself, so that the short one does not pay for the long one. */
export default async function (): Promise<Figure[]> {
  const browser = await chromium.launch({ executablePath });
  const worlds = await Promise.all([startWorld(), startWorld()]);
  try {
    const sides = [];
    for (const [at, events] of [100_000, 1000].entries()) {
      const world = worlds[at];
      const turns = events / EVENTS_PER_TURN;
      storePast(world, [{ id: 'history', turns }]);
      await world.start();
      const app = await openPage(browser, world.appUrl, world.initData());
      await app.button(/^Ended/).click();
      sides.push({ app, words: `Answer ${turns}.`, times: [] });
    }
    for (let round = 0; round <= ROUNDS; round++) {
      for (const { app, words, times } of sides) {
        await app.button(/^history/).waitFor();
        const ms = await app.page.evaluate(openAndTime, { name: 'history', words });
        // The first round fetches the screen's code.
        if (round > 0) times.push(ms);
        await app.back();
      }
    }
    const [ours, baseline] = sides.map(({ times }) => median(times));
    return [
      {
        what: 'Opening a session with 100,000 events',
        ours,
        baseline,
        baselineName: 'with 1,000',
        unit: 'ms',
        target: { atMost: 1.5 },
      },
    ];
  } finally {
    await browser.close();
    await Promise.all(worlds.map((world) => world.close()));
  }
}
