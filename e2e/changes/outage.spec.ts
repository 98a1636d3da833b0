import { killProcesses } from '../../server/host/processes.ts';
import { hostAndClaude, signal } from '../faults/processes.ts';
import { bash, expect, test, until, type World } from '../harness/world.ts';
import { latch } from '../people/team.ts';

/** A turn that has made a file, and says its last words when `last` is opened. */
async function midTurn(world: World) {
  await world.configure({ permissions: { allow: ['Bash'] } });
  const last = latch();
  world.model.script('Make it', [bash('echo made > made'), last.before('All made.')]);
  const session = await world.session({ name: 'shop', prompt: 'Make it' });
  await until('the last step', () => last.reached);
  async function revert() {
    await session.event(({ type }) => type === 'turn');
    return world.api().call('POST', `/api/sessions/${session.id}/reverts`, {});
  }
  return { session, last, revert };
}

const REFUSED = { status: 409, body: { error: { message: expect.stringContaining('missed the end of turn 1') } } };

test('a turn that ended while aipager was stopped is not reverted with the edits made since', async ({ world }) => {
  const { last, revert } = await midTurn(world);
  const desk = world.desk('session', 'shop');
  await desk.shows('Make it');
  await world.stop();
  last.open();
  await desk.shows(/All made\..* for \d+s/s);
  world.write('mine', 'My own work');
  await world.start();
  expect(await revert()).toMatchObject(REFUSED);
  expect(world.exists('mine')).toBe(true);
});

test('nor is one whose session was killed meanwhile', async ({ world }) => {
  const { session, revert } = await midTurn(world);
  await world.stop();
  signal(hostAndClaude(session.id).host, 'SIGKILL');
  killProcesses(session.id);
  world.write('mine', 'My own work');
  await world.start();
  expect(await revert()).toMatchObject(REFUSED);
});

for (const ending of ['ends', 'loses its host']) {
  test(`a turn that ${ending} after a restart of aipager can be reverted`, async ({ world }) => {
    const { session, last, revert } = await midTurn(world);
    await world.kill();
    await world.start();
    if (ending === 'ends') last.open();
    else signal(hostAndClaude(session.id).host, 'SIGKILL');
    expect(await revert()).toMatchObject({ status: 200, body: { paths: ['made'] } });
  });
}
