import http from 'node:http';
import type { Command } from 'commander';
import { findPaths } from '../../server/config/paths.ts';
import { greetingLine, LINK_UPGRADE } from '../../server/machines/link/opening.ts';
import { UsageError } from '../output.ts';

const NOT_RUNNING = 'aipager is not running there. Run `aipager service install` there, or `aipager start`.';
const TOO_OLD = 'The aipager that runs there is too old a version to link. Restart it there.';

export function define(program: Command): void {
  program
    .command('link')
    .description('carry a link over standard input and output; `machines add` and `join` run this through ssh')
    .option('--join <name>', 'the caller is a machine of this name; without it, the caller is the hub')
    .action(link);
}

/** Only passes bytes between ssh and the daemon. */
function link({ join }: { join?: string }): void {
  if (process.stdin.isTTY)
    throw new UsageError('This is for ssh to run. See `aipager machines add` and `aipager join`.');
  const refuse = (kind: string, refusal: string): void =>
    void process.stdout.write(greetingLine({ kind, refusal }), () => process.exit(1));
  http
    .request({
      socketPath: findPaths().controlSocket,
      path: `${LINK_UPGRADE}?${new URLSearchParams(join === undefined ? {} : { join })}`,
      headers: { connection: 'Upgrade', upgrade: 'aipager-link' },
    })
    .on('error', () => refuse('offline', NOT_RUNNING))
    .on('response', () => refuse('failed', TOO_OLD))
    .on('upgrade', (_, socket) => {
      socket.on('error', () => {}).on('close', () => process.stdout.write('', () => process.exit()));
      process.stdin.pipe(socket).pipe(process.stdout, { end: false });
    })
    .end();
}
