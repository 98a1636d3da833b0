import { expect, test } from '../harness/app.ts';

test('the Policy screen', async ({ world, openApp }) => {
  await world.configure({ autonomy: { auto_allow_sandboxed: true } });
  await world.cli('policy', 'init');
  await world.start();
  const app = await openApp({ route: 'policy', scale: 2 });
  await app.page.getByLabel('Command', { exact: true }).fill('npm test && git push');
  await app.button('Check').click();
  await expect(app.page.locator('mark')).toBeVisible();
  await app.page.getByText('Nothing runs. This is the verdict').scrollIntoViewIfNeeded();
  await app.shot('policy');
});
