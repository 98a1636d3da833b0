import { expect } from '@playwright/test';
import type { Person } from '../harness/api.ts';
import { test as appTest } from '../harness/app.ts';
import { sessionHandle } from '../harness/session.ts';
import { OWNER, startWorld, type World } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';
import { startNetwork } from './network.ts';

export type Remote = Awaited<ReturnType<typeof startRemote>>;

/** A second machine, with no bot, and a network to the hub. It dials the hub if it `joins`. Neither daemon runs yet. */
export async function startRemote(hub: World, name: string, { joins = false } = {}) {
  const world = await startWorld();
  await world.withoutBot();
  const network = await (joins ? startNetwork(world, hub, 'hub') : startNetwork(hub, world, name));
  const state = async (as?: Person) =>
    (await hub.api(as).get('/api/machines')).machines.find((one) => one.name === name);
  const logs = () => `${hub.log()}\n${world.log()}`;
  const remote = {
    name,
    world,
    network,
    state,
    tryLink: (...more: string[]) =>
      joins
        ? world.cli('join', network.destination, '--name', name, ...more)
        : hub.cli('machines', 'add', name, network.destination, ...more),
    /** Starts both daemons and links them. */
    async link() {
      await Promise.all([hub.start(), world.start()]);
      expect(await remote.tryLink(), logs()).toMatchObject({ code: 0, stderr: '' });
      await remote.online();
    },
    online: () => until(`${name} to be online`, async () => (await state())?.offlineSince === null, logs),
    offline: () => until(`${name} to be offline`, async () => (await state()).offlineSince, logs),
    /** An existing session of that machine, through the hub. */
    handle: (id: string, as?: Person) => sessionHandle(hub.api(as), world.model, id),
    /** Starts one through the hub, and waits until it is idle. */
    async session({ as = OWNER, ...body }: { as?: Person; [field: string]: unknown } = {}) {
      const { id } = await hub
        .api(as)
        .post('/api/sessions', { name: 'api', cwd: world.project, machine: name, ...body });
      await remote.handle(id, as).status('idle');
      return remote.handle(id, as);
    },
    async close() {
      network.close();
      await world.close();
    },
  };
  return remote;
}

/** `world` is the hub, and `addRemote` makes a machine for it. */
export const test = appTest.extend<{ addRemote: (name: string, how?: { joins?: boolean }) => Promise<Remote> }>({
  async addRemote({ world }, use, info) {
    info.skip(process.platform !== 'linux', 'Network namespaces are on Linux only.');
    const remotes: Remote[] = [];
    await use(async (name, how) => {
      remotes.push(await startRemote(world, name, how));
      return remotes.at(-1);
    });
    for (const remote of remotes) {
      if (info.status !== info.expectedStatus) console.log(`${remote.name}'s log:\n${remote.world.log().slice(-4000)}`);
      await remote.close();
    }
    // A card whose machine is back before its edit has gone out is edited to what it already says.
    expect(world.telegram.refusals.filter((one) => !JSON.stringify(one).includes('not modified'))).toEqual([]);
  },
});
