import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { findPaths } from '../../server/config/paths.ts';
import { messageOf } from '../../server/contract/errors.ts';
import { readEstop, type StoredEstop, writeEngaged } from '../../server/guards/estop-file.ts';
import { haltHosts } from '../../server/host/client/halt.ts';
import { callDaemon } from '../daemon.ts';
import { loadOffline } from '../daemon-or-offline.ts';
import { say, show } from '../output.ts';

type Options = { json?: boolean; code?: string };

const MACHINES_MS = 4000;
const STATUS_MS = 2000;

export function define(program: Command): void {
  const estop = program
    .command('estop')
    .description('End every running command and hold all sessions, also with the daemon down')
    .action(engage);
  estop
    .command('resume')
    .description('Lift the e-stop')
    .option('--code <digits>', 'the one-time code, where resuming needs one')
    .action(resume);
  estop
    .command('status')
    .description('Say whether the e-stop is engaged')
    .option('--json', 'print JSON')
    .action(async (options: Options) => {
      const stored = readEstop(findPaths());
      // A daemon that hangs must not keep this from answering.
      const asked = stored.engaged ? callDaemon('GET /api/estop').catch(() => null) : null;
      const unconfirmed = (await Promise.race([asked, sleep(STATUS_MS, null, { ref: false })]))?.unconfirmed;
      const state = { ...stored, unconfirmed };
      show(options, state, () => describe(state));
      process.stdout.write('', () => process.exit());
    });
}

/** Stops first. Settings and the database come after, so nothing that is wrong with them can delay it. */
async function engage(): Promise<void> {
  const paths = findPaths();
  const wasEngaged = readEstop(paths).engaged;
  let halted: number;
  try {
    writeEngaged(paths, 'Owner');
  } finally {
    halted = await haltHosts(paths);
  }
  say(
    `E-stop engaged. ${halted === 1 ? '1 session was' : `${halted} sessions were`} stopped; conversations are kept.`,
    'Nothing runs under aipager until `aipager estop resume`.',
  );
  try {
    say(...(await import('../outside-report.ts')).outsideAfterEstop(paths));
    const { actor, audit, settings } = await loadOffline();
    audit.record({ actor, action: 'estop.engaged' });
    if (settings.get().machines.length > 0) say(await awaitMachines(wasEngaged));
  } catch (error) {
    say(`Fix this before you resume: ${messageOf(error)}`);
  }
}

/** The daemon carries the stop to the linked machines. It sees no change in a stop that was engaged already. */
async function awaitMachines(wasEngaged: boolean): Promise<string> {
  if (wasEngaged) await callDaemon('POST /api/estop').catch(() => null);
  for (const end = Date.now() + MACHINES_MS; ; await sleep(100)) {
    const state = await callDaemon('GET /api/estop').catch(() => null);
    if (!state)
      return 'The linked machines have NOT been stopped, since aipager does not run here. Start it, or run `aipager estop` on each.';
    if (!state.unconfirmed?.length) return 'Every linked machine has confirmed.';
    if (Date.now() > end)
      return `Not confirmed yet: ${state.unconfirmed.join(', ')}. One that is offline stops when it is back.`;
  }
}

async function resume(options: Options): Promise<void> {
  const { actor, codes, estop } = await loadOffline();
  const { engaged, resumeNeedsCode } = estop.state();
  if (!engaged) return say('The e-stop is not engaged.');
  const asks = resumeNeedsCode && options.code === undefined && codes.isEnrolled(actor);
  estop.resume(actor, asks ? await askForCode() : options.code);
  say('Resumed. Queued messages go out; stopped commands are not restarted.');
}

async function askForCode(): Promise<string> {
  const { createInterface } = await import('node:readline');
  process.stderr.write('One-time code: ');
  for await (const line of createInterface({ input: process.stdin })) return line;
  return '';
}

function describe({ engaged, by, at, problem, unconfirmed = [] }: StoredEstop): string[] {
  if (!engaged) return ['The e-stop is not engaged.'];
  const origin = by && at ? ` ${by} engaged it on ${new Date(at).toLocaleString()}.` : '';
  return [
    `The e-stop is engaged.${origin}`,
    ...(problem ? [problem] : []),
    ...(unconfirmed.length > 0 ? [`Not confirmed by: ${unconfirmed.join(', ')}.`] : []),
    'Lift it with `aipager estop resume`.',
  ];
}
