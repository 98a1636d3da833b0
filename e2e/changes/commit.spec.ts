import { sheet, tap } from '../app/steps.ts';
import { expect, test } from '../harness/app.ts';

test('after a file changed under the commit sheet, the list is fresh and the commit can be made', async ({
  world,
  openApp,
}) => {
  const session = await world.session();
  world.write('notes.txt', 'one\n');
  const app = await openApp({ route: `session/${session.id}/changes` });
  await app.page.getByRole('tab', { name: 'Uncommitted' }).click();
  await app.button('Commit…').click();
  await sheet(app).getByLabel('Commit message').fill('Add notes');
  world.write('notes.txt', 'two\n');
  await tap(sheet(app), 'Commit 1 file');
  await expect(app.page.getByText('notes.txt changed since you looked')).toBeVisible();
  await expect(app.page.getByRole('dialog')).toHaveCount(0);

  await app.button('Commit…').click();
  await tap(sheet(app), 'Commit 1 file');
  await expect(app.page.getByText('Committed 1 file')).toBeVisible();
  expect(world.git('show', 'HEAD:notes.txt')).toContain('two');
});
