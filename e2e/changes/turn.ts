import type { TestSession } from '../harness/session.ts';
import { bash, type World } from '../harness/world.ts';

/** Null deletes the file. */
export type Files = Record<string, string | Buffer | null>;

export function commitFiles(world: World, files: Files) {
  for (const [name, content] of Object.entries(files)) world.write(name, content);
  world.git('add', '-A');
  world.git('commit', '-m', 'Add the shop');
}

/** Claude makes these changes with one shell command, which copies them from a folder that snapshots leave out. */
export async function playTurn(world: World, session: TestSession, prompt: string, files: Files) {
  const { cwd } = await session.get();
  const gone = Object.keys(files).filter((name) => files[name] === null);
  for (const [name, content] of Object.entries(files)) {
    if (content !== null) world.write(`${cwd}/node_modules/next/${name}`, content);
  }
  world.model.script(prompt, [bash(`cp -R node_modules/next/. . && rm -r node_modules ${gone.join(' ')}`)]);
  const message = await session.send(prompt);
  await session.allow(await session.request());
  await session.turnOf(message);
  await session.status('idle');
}
