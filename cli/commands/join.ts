import type { Command } from 'commander';
import { linkingRoutes } from '../../server/contract/control.ts';
import { parseArguments } from '../arguments.ts';
import { callDaemon } from '../daemon.ts';
import { say } from '../output.ts';

export function define(program: Command): void {
  program
    .command('join')
    .description("show this machine's sessions in the app and chat of a hub, which it dials over SSH")
    .argument('<destination>', 'user@host, ssh://user@host:port, or a Host from ~/.ssh/config')
    .option('--name <name>', 'what the hub calls this machine; by default its host name')
    .option('--command <command>', 'how the shell there starts aipager, if it is not on its PATH')
    .action(async (destination: string, options: { name?: string; command?: string }) => {
      const body = parseArguments(linkingRoutes['POST /control/join'].body, { destination, ...options });
      await (await import('../desk.ts')).ensureDaemon();
      const { hub, name } = await callDaemon('POST /control/join', { body });
      say(
        `Joined ${hub} as ${name}. Its people can now use this machine with their roles there.`,
        'To cap that, set hub.max_role or hub.projects in config.yaml here. `aipager leave` ends the link.',
      );
    });
}
