import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { messageOf } from '../../server/contract/errors.ts';
import { startWorld, type World } from '../harness/start-world.ts';
import { stockShop } from './shop.ts';
import { PROMPTS, tellStory } from './story.ts';

async function begin(world: World): Promise<void> {
  // With its files under one variable, `aipager open` can find the daemon from the person's own environment.
  const AIPAGER_HOME = path.join(world.root, 'aipager');
  world.env.AIPAGER_HOME = AIPAGER_HOME;
  await world.configure({
    version: 1,
    telegram: { api_root: world.telegram.url },
    miniapp: { port: world.port, tunnel: 'none' },
    projects: [world.project],
  });
  tellStory(world.model, stockShop(world));
  await world.start();

  const { local } = JSON.parse((await world.cli('open', '--json')).stdout);
  const authorization = `tma ${new URLSearchParams(new URL(local).hash.slice(1)).get('tgWebAppData')}`;
  await world
    .api(undefined, { authorization })
    .post('/api/sessions', { name: 'shop', cwd: world.project, prompt: PROMPTS.fix });

  console.log(`Claude Code is at work in a sample repository, ${world.project}, with a scripted model.\n`);
  await once(
    spawn(process.execPath, [world.program, 'open'], { env: { ...process.env, AIPAGER_HOME }, stdio: 'inherit' }),
    'exit',
  );
  console.log(`\nAnswer its requests, then send "${PROMPTS.discounts}" or "${PROMPTS.deploy}".`);
  console.log('Ctrl+C ends the demo and deletes its files.');
}

const interrupted = new Promise((resolve) => {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
});
const world = await startWorld();
try {
  await begin(world);
  await interrupted;
} catch (error) {
  console.error(`The demo could not start: ${messageOf(error)}`);
  process.exitCode = 1;
}
await world.close();
process.exit();
