import fs from 'node:fs';
import path from 'node:path';
import type { World } from '../harness/start-world.ts';

/** Fills a project of the world with the sample code: a checkout with one failing test. */
export function stockShop(world: World, folder = world.project): string {
  fs.cpSync(path.join(import.meta.dirname, 'fixtures/shop'), folder, { recursive: true });
  world.git('-C', folder, 'add', '--all');
  world.git('-C', folder, 'commit', '--message=Add the cart and shipping');
  return folder;
}
