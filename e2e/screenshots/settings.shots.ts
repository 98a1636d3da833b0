import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect } from '../harness/world.ts';
import { test } from '../reach/outside.ts';
import { releases } from '../reach/releases.ts';

test('settings', async ({ world, cloudflare, registry, openApp }) => {
  const release = releases(world);
  await release.install('0.1.0');
  await release.publish('0.2.0');
  const server = http.createServer((_, response) => fs.createReadStream(release.tarball).pipe(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const source = `http://127.0.0.1:${(server.address() as AddressInfo).port}/aipager.tgz`;
  await world.configure({ updates: { source } });
  await world.start();

  const app = await openApp({ route: 'settings', scale: 2 });
  await expect(app.page.getByText('0.2.0 is available')).toBeVisible();
  await expect(app.page.getByText('Cloudflare quick tunnel, over')).toBeVisible();
  expect([cloudflare.tunnels.length, registry.asked.length]).toEqual([1, 1]);
  await app.shot('settings');
  server.close();
});
