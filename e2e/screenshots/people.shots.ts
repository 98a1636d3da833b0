import { expect, test } from '../harness/app.ts';
import { addTeam } from '../people/team.ts';

test('People and pairing', async ({ world, openApp }) => {
  await addTeam(world, { security: { device_pairing: { enabled: true } } });
  await world.start();
  await world.cli('users', 'invite', 'developer');
  const app = await openApp({ route: 'people', scale: 2 });
  const code = await app.page.getByLabel('Pairing code').innerText();
  await app.shot('pairing');

  await world.cli('devices', 'confirm', code);
  await expect(app.button('Confirm a device')).toBeVisible();
  await app.shot('people');

  await app.setScheme('dark');
  await app.button(/^Frontend/).click();
  await expect(app.button('Change role')).toBeVisible();
  await app.shot('people-role');
});
