import fs from 'node:fs';
import pty from 'node-pty';
import { hostPathsOf } from '../../server/host/paths.ts';
import { CLAUDE } from '../harness/machine.ts';
import { startWorld, type World } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';
import { type Figure, median } from './figure.ts';

type Start = { box: number; launched: number };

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
async function startOnce(world: World, line: string): Promise<Start> {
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

    const [first] = (await world.api().get('/api/sessions')).sessions;
    const { sandbox } = JSON.parse(world.read(hostPathsOf(world.paths, first.id).settings));
    world.write('../sandbox.json', JSON.stringify({ sandbox }));

    const [hosted, named, plain, confined, passed, direct, bare] = [[], [], [], [], [], [], []];
    const bash = await openBash(world);
    while (hosted.length < ROUNDS) {
      hosted.push(await startOnce(world, 'claude'));
      named.push(await startOnce(world, `${world.node} ${world.program} session shop`));
      plain.push(await startOnce(world, 'command claude'));
      confined.push(await startOnce(world, 'command claude --settings ~/sandbox.json'));
      bare.push(await bash.time(`${world.node} -e 0\r`, PROMPT));
    }
    while (passed.length < 2 * ROUNDS) {
      passed.push(await bash.time('claude --version\r', PROMPT));
      direct.push(await bash.time('command claude --version\r', PROMPT));
    }
    bash.close();

    const middle = (starts: Start[], until: keyof Start) => median(starts.map((one) => one[until]));
    const against = { baseline: median(bare), baselineName: 'node -e 0', unit: 'ms' };
    const added = (what: string, ours: number): Figure => ({ what, ours, ...against, target: { atMost: 2 } });
    return [
      added('Added to a subcommand', median(passed) - median(direct)),
      added('Added to `aipager session`, until the input box', middle(hosted, 'box') - middle(named, 'box')),
      added('Added to plain Claude Code, until the input box', middle(hosted, 'box') - middle(plain, 'box')),
      {
        what: 'Of that, before its process begins',
        ours: middle(hosted, 'launched') - middle(plain, 'launched'),
        ...against,
      },
      {
        what: 'What the sandbox adds to Claude Code with no aipager',
        ours: middle(confined, 'box') - middle(plain, 'box'),
        ...against,
      },
    ];
  } finally {
    await world.close();
  }
}
