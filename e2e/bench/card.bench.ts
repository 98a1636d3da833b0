import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { WebSocketServer } from 'ws';
import { executablePath } from '../../playwright.config.ts';
import { startWorld } from '../harness/start-world.ts';
import { type Figure, median } from './figure.ts';
import { replayedSession, useQuietClaude } from './replay.ts';

const ROUNDS = 40;
const now = () => performance.timeOrigin + performance.now();

/** In the page: notes when the text is first in the document. */
function watchFor(text: string): void {
  globalThis.arrival = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (!document.body.textContent.includes(text)) return;
      observer.disconnect();
      resolve(performance.timeOrigin + performance.now());
    }).observe(document.body, { childList: true, subtree: true, characterData: true });
  });
}

export default async function (): Promise<Figure[]> {
  const world = await startWorld();
  const browser = await chromium.launch({ executablePath });
  const bare = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  try {
    await useQuietClaude(world);
    const session = await replayedSession(world);
    await session.beginTurn();
    // The page's own policy would refuse the baseline's socket.
    const page = await browser.newPage({ viewport: { width: 390, height: 844 }, bypassCSP: true });
    await page.goto(`${world.appUrl}/#${new URLSearchParams({ tgWebAppData: world.initData() })}`);
    await page.getByText('session-1').first().waitFor();
    const connected = once(bare, 'connection');
    await page.evaluate((port) => {
      const line = document.body.appendChild(document.createElement('p'));
      new WebSocket(`ws://127.0.0.1:${port}`).onmessage = ({ data }) => line.replaceChildren(data);
    }, bare.address().port);
    const [socket] = await connected;

    async function latency(text: string, send: () => unknown): Promise<number> {
      await page.evaluate(watchFor, text);
      await sleep(300);
      const start = now();
      send();
      return (await page.evaluate(() => globalThis.arrival)) - start;
    }
    const [ours, theirs] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const command = `npm test -- round-${round}.`;
      const call = { tool_name: 'Bash', tool_input: { command } };
      ours.push(await latency(command, () => session.post('PermissionRequest', call)));
      await session.deny(await session.request());
      theirs.push(await latency(`pushed ${round}.`, () => socket.send(`pushed ${round}.`)));
    }
    const what = 'From a request reaching the host to its card in the page';
    return [
      {
        what,
        ours: median(ours),
        baseline: median(theirs),
        baselineName: 'a bare WebSocket push',
        unit: 'ms',
        target: { within: 25 },
      },
    ];
  } finally {
    bare.close();
    await browser.close();
    await world.close();
  }
}
