import type { Command } from 'commander';
import { callDaemon } from '../daemon.ts';
import { say } from '../output.ts';

export function define(program: Command): void {
  program
    .command('leave')
    .description("end this machine's link to its hub; its sessions go on")
    .action(async () => {
      await (await import('../desk.ts')).ensureDaemon();
      const { hub } = await callDaemon('POST /control/leave');
      say(
        `Left ${hub}. Its people have no rights here any more. It lists this machine as offline until \`aipager machines remove\` there.`,
      );
    });
}
