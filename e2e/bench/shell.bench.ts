import fs from 'node:fs';
import pty from 'node-pty';
import { CLAUDE } from '../harness/machine.ts';
import { startWorld, type World } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';
import { type Figure, median } from './figure.ts';
import { bareNodeMs } from './processes.ts';

const ROUNDS = 15;
const PROMPT = 'ready>';

/** A real bash on a terminal. `time` types a line, and gives the milliseconds until the output matches. */
async function openBash(world: World) {
  const options = { name: 'xterm-256color', cols: 100, rows: 40, cwd: world.project, env: world.env };
  const bash = pty.spawn('bash', ['-i'], options);
  function time(keys: string, wanted: string): Promise<number> {
    const start = performance.now();
    let printed = '';
    bash.write(keys);
    return new Promise((resolve) => {
      const listening = bash.onData((data) => {
        printed += data;
        if (!printed.includes(wanted)) return;
        listening.dispose();
        resolve(performance.now() - start);
      });
    });
  }
  await time('', PROMPT);
  return { time, close: () => bash.kill('SIGKILL') };
}

async function endSessions(world: World): Promise<void> {
  for (const { id, ended } of (await world.api().get('/api/sessions')).sessions)
    if (!ended) await world.api().delete(`/api/sessions/${id}`);
}

/** From Enter until Claude Code's input box is on the screen, and until its process has begun. */
async function startOnce(world: World, line: string): Promise<{ box: number; launched: number }> {
  const stamp = `${world.home}/launched`;
  const bash = await openBash(world);
  fs.rmSync(stamp, { force: true });
  const enteredAt = performance.timeOrigin + performance.now();
  const box = await bash.time(`${line}\r`, '❯');
  const launched = Number(await until('the launch', () => fs.readFileSync(stamp, 'utf8'))) * 1000 - enteredAt;
  await endSessions(world);
  bash.close();
  return { box, launched };
}

export default async function (): Promise<Figure[]> {
  const world = await startWorld();
  try {
    // On both sides a script notes the time and then becomes the real Claude Code.
    fs.rmSync(`${world.bin}/claude`);
    const noting = `#!/bin/bash\n[ "$1" = --version ] || echo $EPOCHREALTIME >~/launched\nexec ${CLAUDE} "$@"\n`;
    fs.writeFileSync(`${world.bin}/claude`, noting, { mode: 0o755 });
    world.write('../.bashrc', `PS1='${PROMPT}'\n`);
    await world.cli('shell', 'install', 'bash');
    await world.start();
    await startOnce(world, 'claude');

    const [hosted, plain, passed, direct] = [[], [], [], []];
    while (hosted.length < ROUNDS) {
      hosted.push(await startOnce(world, 'claude'));
      plain.push(await startOnce(world, 'command claude'));
    }
    const bash = await openBash(world);
    while (passed.length < 2 * ROUNDS) {
      passed.push(await bash.time('claude --version\r', PROMPT));
      direct.push(await bash.time('command claude --version\r', PROMPT));
    }
    bash.close();

    const added = (key: string) => median(hosted.map((one) => one[key])) - median(plain.map((one) => one[key]));
    const against = { baseline: await bareNodeMs(), baselineName: 'node -e 0', unit: 'ms' };
    const target = { atMost: 2 };
    return [
      { what: "Added until Claude Code's process begins", ours: added('launched'), ...against, target },
      { what: 'Added until its input box shows', ours: added('box'), ...against, target },
      { what: 'Added to a subcommand', ours: median(passed) - median(direct), ...against, target },
      {
        what: 'From Enter to the input box',
        ours: median(hosted.map(({ box }) => box)),
        ...{ baseline: median(plain.map(({ box }) => box)), baselineName: 'plain Claude Code', unit: 'ms' },
      },
    ];
  } finally {
    await world.close();
  }
}
