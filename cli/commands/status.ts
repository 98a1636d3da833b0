import type { Command } from 'commander';
import { findPaths } from '../../server/config/paths.ts';
import type { Status } from '../../server/contract/control.ts';
import { messageOf } from '../../server/contract/errors.ts';
import { daemonStatus, NotRunning } from '../daemon.ts';
import { show, table } from '../output.ts';
import { sessionTable } from '../session-table.ts';

export function define(program: Command): void {
  program
    .command('status')
    .description('show whether aipager, its bot and its tunnel work, and what its sessions are doing')
    .option('--json', 'print JSON')
    .action(async (options: { json?: boolean }) => {
      const status = await daemonStatus();
      const why = status ? '' : await whyStopped();
      show(options, status ?? { running: false }, () => (status ? statusLines(status) : [why]));
      if (!status) process.exitCode = 1;
    });
}

async function whyStopped(): Promise<string> {
  const { requireOpenable } = await import('../../server/store/damage.ts');
  try {
    requireOpenable(findPaths());
    return new NotRunning().message;
  } catch (error) {
    return `aipager is not running. ${messageOf(error)}`;
  }
}

function statusLines({
  version,
  pid,
  port,
  bot,
  tunnel,
  estop,
  problems,
  sessions,
  pending,
  links = [],
}: Status): string[] {
  return [
    ...table([
      ['aipager', `${version}, on 127.0.0.1:${port} (pid ${pid})`],
      ['Bot', bot.detail],
      ['Address', tunnel.detail],
      ...links.map(({ name, detail }) => [`Link ${name}`, detail]),
      ...(estop ? [['E-stop', 'Engaged. Lift it with `aipager estop resume`.']] : []),
      ...problems.map((problem) => ['Problem', problem]),
      ...(pending > 0
        ? [['Requests', `${pending} waiting. Answer with \`aipager approve\` or \`aipager deny\`.`]]
        : []),
    ]),
    '',
    ...sessionTable(sessions),
  ];
}
