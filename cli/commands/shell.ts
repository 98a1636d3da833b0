import { Argument, type Command } from 'commander';
import { findPaths } from '../../server/config/paths.ts';
import { printError, say } from '../output.ts';
import { SHELLS, type Shell } from '../shell/shells.ts';

export function define(program: Command): void {
  const command = program.command('shell').description('make plain `claude` start its sessions under aipager');
  command
    .command('install')
    .description("add one line to your shell's startup file")
    .addArgument(new Argument('[shells...]', 'by default your login shell').choices(SHELLS))
    .action(install);
  command.command('uninstall').description('take it out of every shell again').action(uninstall);
}

async function install(named: Shell[]): Promise<void> {
  const { installShell, requireLoginShell } = await import('../shell/install.ts');
  for (const shell of named.length > 0 ? named : [requireLoginShell()])
    await installShell(shell, { done: say, warn: printError });
}

async function uninstall(): Promise<void> {
  const { files, problems } = (await import('../shell/integration.ts')).openIntegration(findPaths()).uninstall();
  const removed = files.map((file) => `Removed aipager's line from ${file}.`);
  say(...removed, '`claude` is plain Claude Code, also in terminals that are open.');
  for (const problem of problems) printError(problem);
  if (problems.length > 0) process.exitCode = 1;
}
