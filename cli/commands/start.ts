import fs from 'node:fs';
import type { Command } from 'commander';
import { findPaths } from '../../server/config/paths.ts';
import { keepHeapSmall } from '../../server/config/small-heap.ts';
import { messageOf, Refusal } from '../../server/contract/errors.ts';
import { callDaemon } from '../daemon.ts';
import { say } from '../output.ts';

export function define(program: Command): void {
  program
    .command('start')
    .description('run aipager, and print the link to the app')
    .option('-b, --background', 'return once it runs')
    .action(({ background }: { background?: boolean }) => (background ? startAndReturn() : runInForeground()));
}

async function startAndReturn(): Promise<void> {
  await (await import('../background.ts')).startInBackground();
  await printSignInLink('`aipager stop` stops it.');
}

async function runInForeground(): Promise<void> {
  keepHeapSmall();
  const daemon = await (await import('../../server/main.ts')).startDaemon().catch(explainFailure);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, daemon.stop);
  if (!writesToJournal()) await printSignInLink('Ctrl+C stops it; sessions run on.').catch(() => null);
  await daemon.stopped;
  process.exit(0);
}

/** A garbled database can fail a start with any error, so it is checked before an unexpected one is shown. */
async function explainFailure(error: unknown): Promise<never> {
  if (!(error instanceof Refusal)) (await import('../../server/store/damage.ts')).requireSound(findPaths());
  throw error;
}

/** The link signs its holder in, so it must stay out of systemd's journal, which names its stream in this variable. */
function writesToJournal(): boolean {
  const { dev, ino } = fs.fstatSync(process.stdout.fd);
  return process.env.JOURNAL_STREAM === `${dev}:${ino}`;
}

async function printSignInLink(howToStop: string): Promise<void> {
  const [{ local }, { readToken }, { openSettings }, { checkClaude }, { sessionEnv }] = await Promise.all([
    callDaemon('POST /control/link'),
    import('../../server/config/token.ts'),
    import('../../server/config/settings.ts'),
    import('../../server/claude/program.ts'),
    import('../../server/claude/launch.ts'),
  ]);
  const paths = findPaths();
  const token = readToken(paths);
  say(`aipager is running. ${howToStop}`, '');
  say('Open the app with this link, which signs you in as the owner for a day:', local);
  if (!token) say('', 'To use it from your phone, run `aipager setup`.');
  await checkClaude(openSettings(paths).get(), sessionEnv(process.env, token)).catch((error: unknown) =>
    say('', messageOf(error)),
  );
}
