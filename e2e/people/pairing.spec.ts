import { randomUUID } from 'node:crypto';
import { bash, expect, OWNER, test } from '../harness/world.ts';
import { anyMessage } from './chat-table.ts';
import { ADMIN, addTeam, DEVELOPER } from './team.ts';

test('with device pairing, launch data alone gets nothing, and the chat carries no content', async ({ world }) => {
  await addTeam(world, { security: { device_pairing: { enabled: true } } });
  await world.start();

  async function device(person) {
    const key = randomUUID();
    const api = world.api(person, { 'x-aipager-device': key });
    const refusal = async () => (await api.call('GET', '/api/sessions')).body.error?.code;
    const confirm = async ({ code }) => (await api.call('POST', '/api/devices/confirm', { code })).status;
    return { ...(await api.post('/api/devices', { key, name: 'Phone' })), key, api, refusal, confirm };
  }

  const [phone, admins, developers] = [await device(OWNER), await device(ADMIN), await device(DEVELOPER)];
  expect(await phone.refusal()).toBe('device_unpaired');
  expect(await (await phone.api.live()).closed).toEqual({ code: 4403, reason: 'device_unpaired' });
  expect(await phone.confirm(phone), 'a device confirming itself').toBe(403);
  expect((await world.cli('devices', 'confirm', 'AAAA-AAAA')).code).toBe(1);
  expect((await world.cli('devices', 'confirm', admins.code.toLowerCase())).code).toBe(0);
  expect(await admins.confirm(developers)).toBe(200);
  for (const lesser of [admins, developers]) expect(await lesser.confirm(phone), "the owner's device").toBe(403);
  const borrowed = world.api(OWNER, { 'x-aipager-device': admins.key });
  expect((await borrowed.call('GET', '/api/sessions')).status).toBe(403);
  await world.cli('devices', 'confirm', phone.code);
  await world.stop();
  await world.start();
  expect(await phone.refusal()).toBeUndefined();

  world.model.script('Bake', [bash('touch marzipan'), 'The marzipan is ready.']);
  await phone.api.post('/api/sessions', { name: 'marzipan', cwd: world.project, prompt: 'Bake' });
  const chat = world.telegram.user(OWNER);
  await chat.waitFor('A request is waiting');
  const [request] = (await phone.api.get('/api/approvals')).approvals;
  expect(await chat.press(anyMessage(OWNER), `allow:${request.id}`)).toContain('Device pairing is on');
  for (const text of ['/status', '/diff', 'Hello']) chat.send(text);
  await expect.poll(() => chat.messages().filter(({ text }) => text.includes('cannot prove')).length).toBe(3);
  await phone.api.post(`/api/approvals/${request.id}`, { decision: 'allow' });
  await chat.waitFor('finished its turn');
  chat.send('/estop');
  await chat.waitFor('E-stop engaged');
  expect(JSON.stringify(world.telegram.calls)).not.toContain('marzipan');

  const live = await developers.api.live();
  await live.frame(({ type }) => type === 'hello');
  expect((await developers.api.get('/api/devices')).devices).toMatchObject([{ id: developers.id }]);
  expect((await developers.api.call('DELETE', `/api/devices/${phone.id}`)).status).toBe(404);
  expect((await world.cli('devices', 'revoke', developers.id)).code).toBe(0);
  expect(await live.closed).toEqual({ code: 4403, reason: 'device_unpaired' });

  await phone.api.delete(`/api/people/${ADMIN.id}`);
  await phone.api.post('/api/people', { ...ADMIN, role: 'admin' });
  expect(await admins.refusal(), 'removed and added again').toBe('device_unpaired');
});
