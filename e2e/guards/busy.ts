import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import type { TestSession } from '../harness/session.ts';
import type { World } from '../harness/start-world.ts';
import { bash } from '../stand-ins/model.ts';

/**
 * Has a session run five commands that would go on for long: a background shell and, under a command in the
 * foreground, one that ignores signals, one that is detached and one with no environment. Returns a counter of them.
 */
export async function makeBusy(world: World, session: TestSession): Promise<() => number> {
  const sleep = `sleep 900.${randomInt(1e9)}`;
  const script = world.write(
    'build.sh',
    `(trap '' TERM INT HUP; ${sleep}) &
     node -e "require('child_process').spawn('sh', ['-c', '${sleep}'], { detached: true, stdio: 'ignore' }).unref()"
     env -i /bin/${sleep} &
     ${sleep}`,
  );
  const running = () =>
    String(execFileSync('ps', ['-A', '-o', 'args=']))
      .split('\n')
      .filter((line) => line.replace('/bin/', '').trim() === sleep).length;
  world.model.script(`Build for ${sleep}`, [bash(sleep, { run_in_background: true }), bash(`sh ${script}`)]);
  await session.send(`Build for ${sleep}`);
  await session.wait('five running commands', () => running() === 5);
  return running;
}
