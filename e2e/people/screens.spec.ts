import { expect, test } from '../harness/app.ts';
import { ADMIN, addTeam, DEVELOPER, GUEST, STRANGER } from './team.ts';

test('the owner changes a role, invites, links a group and removes someone', async ({ world, openApp }) => {
  await addTeam(world, { roles: { contractor: { extends: 'developer', folders: ['~/shop'], approve_own: false } } });
  await world.start();
  const theirs = await openApp({ person: DEVELOPER, route: 'people' });
  await expect(theirs.page.getByText('An owner or admin manages members')).toBeVisible();
  await theirs.check('people-myself');

  const { page, button, check } = await openApp({ route: 'people' });
  const sheet = page.getByRole('dialog').last();
  await button(/^Frontend/).click();
  await sheet.getByRole('radio', { name: /^Contractor/ }).click();
  await check('people-member');
  await button('Change role').click();
  await expect(theirs.page.getByText('Contractor', { exact: true })).toBeVisible();

  await button('Invite someone').click();
  await sheet.getByRole('radio', { name: /^Viewer/ }).click();
  await button('Create invitation').click();
  const link = await sheet.getByText('https://t.me/').innerText();
  await check('people-invitation');
  await page.keyboard.press('Escape');
  await expect(button('Withdraw the viewer invitation')).toBeVisible();
  world.telegram.user({ ...GUEST, name: '<b>Guest</b>' }).send(`/start ${new URL(link).searchParams.get('start')}`);
  await expect(button(/^<b>Guest<\/b>/)).toContainText('Viewer');
  await expect(button('Withdraw the viewer invitation')).toBeHidden();

  await button('Link a group').click();
  await sheet.getByLabel('Group id').fill('-1001');
  await sheet.getByLabel('Name').fill('Shop team');
  await sheet.getByRole('checkbox', { name: /^shop/ }).click();
  await check('people-group');
  await button('Save').click();
  await expect(button(/^Shop team/)).toBeVisible();
  expect((await world.api().get('/api/people')).groups).toMatchObject([{ id: -1001, projects: [world.project] }]);
  await check('people');

  await button(/^Frontend/).click();
  await button('Remove').click();
  await page.getByLabel('Remove Frontend?').getByRole('button', { name: 'Remove' }).click();
  await expect(theirs.page.getByText('You have no access')).toBeVisible();
  await theirs.check('no-access');
  await expect((await openApp({ person: STRANGER })).page.getByText('You have no access')).toBeVisible();

  await world.api().patch(`/api/people/${ADMIN.id}`, { role: 'owner' });
  await button(/You · /).click();
  await sheet.getByRole('radio', { name: /^Developer/ }).click();
  await button('Change role').click();
  await expect(page.getByLabel('Lower your own role?')).toContainText('You cannot undo this yourself');
  await check('people-own-role');
  await button('Lower my role').click();
  await expect(page.getByText('An owner or admin manages members')).toBeVisible();
});

test('a new device shows a code, opens once that is confirmed, and closes when revoked', async ({ world, openApp }) => {
  await addTeam(world, { security: { device_pairing: { enabled: true } } });
  await world.start();
  const phone = await openApp({ route: 'people' });
  const code = await phone.page.getByLabel('Pairing code').innerText();
  await phone.check('pairing');
  expect((await world.cli('devices', 'confirm', code)).code).toBe(0);
  await expect(phone.button('Confirm a device')).toBeVisible();

  // As on a new tunnel address, where only Telegram's storage has the key.
  await phone.page.evaluate(() => localStorage.clear());
  await phone.page.reload();
  await expect(phone.button('Confirm a device')).toBeVisible();

  const second = await openApp({ person: DEVELOPER });
  const pairingCode = second.page.getByLabel('Pairing code');
  const secondCode = await pairingCode.innerText();
  await phone.button('Confirm a device').click();
  const field = phone.page.getByLabel('Code on the new device');
  await field.fill('AAAA-AAAA');
  await phone.button('Pair it').click();
  await expect(phone.page.getByText('No device that you may confirm')).toBeVisible();
  await phone.check('pairing-confirm');
  await field.fill(secondCode.toLowerCase());
  await phone.button('Pair it').click();
  await expect(second.button('New session').first()).toBeVisible();
  await phone.check('people-devices');

  const sheet = phone.page.getByRole('dialog').last();
  await phone.button(/^Frontend's/).click();
  await sheet.getByLabel('Name').fill('work phone');
  await phone.check('people-device');
  await phone.button('Rename').click();
  await phone.button(/^Frontend's work phone/).click();
  await phone.button('Revoke').click();
  await phone.page.getByLabel("Revoke Frontend's work phone?").getByRole('button', { name: 'Revoke' }).click();
  await expect(pairingCode).not.toHaveText(secondCode);

  await phone.button(/This device/).click();
  await phone.button('Revoke').click();
  await expect(phone.page.getByLabel('Revoke the device you are using?')).toContainText('You have no other device');
  await phone.check('people-revoke-own');
  await phone.button('Cancel').click();
  await addTeam(world, { security: { device_pairing: { enabled: false } } });
  await phone.button('Forget').click();
  await expect(sheet).toContainText('This signs nobody out');
  await phone.button('Cancel').click();
  const [{ id }] = (await world.api().get('/api/devices')).devices;
  expect((await world.cli('devices', 'revoke', id)).stdout).toContain('it is still signed in');
});
