import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { expect, test } from '@playwright/test';
import { PROMPTS } from '../demo/story.ts';
import { REPOSITORY } from '../harness/machine.ts';
import { openPage } from '../harness/page.ts';
import { until } from '../harness/until.ts';
import { card, finished, send, tap, timeline } from './steps.ts';

test('the demo does its three jobs in a plain browser with no bot, and leaves nothing behind', async ({ browser }) => {
  const demo = spawn(process.execPath, ['--import', 'tsx', 'e2e/demo/main.ts'], {
    cwd: REPOSITORY,
    env: { PATH: process.env.PATH },
  });
  const exited = once(demo, 'exit');
  let printed = '';
  for (const stream of [demo.stdout, demo.stderr]) stream.on('data', (data) => (printed += data));
  try {
    await until(
      'the demo',
      () => printed.includes('Ctrl+C'),
      () => printed,
    );
    const link = new URL(/^http\S+/m.exec(printed)[0]);
    const app = await openPage(browser, link.origin, new URLSearchParams(link.hash.slice(1)).get('tgWebAppData'), {
      telegram: false,
    });
    const allow = async (...subjects: string[]) => {
      for (const subject of subjects) {
        const id = await card(app, subject).getAttribute('data-request');
        await tap(card(app), 'Allow');
        await expect(app.page.locator(`[data-request="${id}"]`)).toBeHidden();
      }
    };

    await allow('npm test', 'item.quantity', 'npm test');
    await app.button(/^shop Idle/).click();
    await finished(app, 1);
    await expect(timeline(app).locator('.call-line', { hasText: 'npm test' }).getByRole('img')).toHaveCount(2);
    await expect(app.button(/^Failed Bash npm test/)).toHaveCount(1);
    await expect(app.button(/^Done Bash npm test/)).toHaveCount(1);

    await send(app, PROMPTS.discounts);
    await card(app).getByRole('radio', { name: 'After the discount' }).check();
    await tap(card(app), 'Send answer');
    await allow('WELCOME10', 'import { discountFor }', 'shippingFor(due)');
    await expect(timeline(app)).toContainText('now takes a code');
    await send(app, PROMPTS.deploy);
    await expect(timeline(app)).toContainText(/Blocked.*I cannot deploy/s);
    await send(app, 'Hello?');
    await expect(timeline(app)).toContainText('I know three jobs');
    await app.check('demo');
    await app.close();
  } finally {
    demo.kill('SIGINT');
    await exited;
  }
  expect(demo.exitCode).toBe(0);
  expect(fs.existsSync(/repository, (\S+),/.exec(printed)[1])).toBe(false);
});
