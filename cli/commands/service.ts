import type { Command } from 'commander';
import { findPaths } from '../../server/config/paths.ts';
import { openService } from '../../server/service/service.ts';
import { say, show } from '../output.ts';
import { startService } from '../service-control.ts';

export function define(program: Command): void {
  const command = program.command('service').description('keep aipager running, with systemd or launchd');
  command
    .command('install')
    .description("install and start it, with this shell's PATH")
    .action(async () => say(...(await (await import('../service-offer.ts')).installService())));
  command
    .command('uninstall')
    .description('stop and remove it; sessions and settings stay')
    .action(async () => {
      await openService(findPaths()).uninstall();
      say('The service is removed. Your sessions and settings stay.');
    });
  command
    .command('start')
    .description('start it')
    .action(async () => {
      await startService();
      say('The service is running.');
    });
  command
    .command('stop')
    .description('stop it; sessions run on')
    .action(async () => {
      await openService(findPaths()).stop();
      say('The service is stopped. Sessions run on, and their tool calls are denied until it is back.');
    });
  command
    .command('restart')
    .description('restart it; sessions run on')
    .action(async () => {
      await openService(findPaths()).stop();
      await startService();
      say('The service is running.');
    });
  command.command('status').description('show whether it runs').option('--json', 'print JSON').action(status);
}

async function status(options: { json?: boolean }): Promise<void> {
  const state = await openService(findPaths()).status();
  show(options, { ...state, running: state.pid !== null }, () => {
    if (!state.installed) return ['The service is not installed. Install it with `aipager service install`.'];
    const runs = state.pid ? `running (pid ${state.pid}).` : 'stopped. Start it with `aipager service start`.';
    return [`The service is ${runs}`, `It is defined in ${state.file}.`, ...(state.caveat ? [state.caveat] : [])];
  });
}
