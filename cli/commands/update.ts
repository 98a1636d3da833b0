import { Argument, type Command, Option } from 'commander';
import type { Program } from '../../server/contract/system.ts';

type Options = { check?: boolean; json?: boolean; job?: boolean };

export function define(program: Command): void {
  program
    .command('update')
    .description('update aipager and Claude Code; sessions run on')
    .addArgument(new Argument('[program]', 'only this one').choices(['aipager', 'claude']))
    .option('--check', 'only show the versions')
    .option('--json', 'print JSON')
    .addOption(new Option('--job').hideHelp())
    .action(async (only: Program | undefined, options: Options) => {
      if (options.job) return (await import('../update-job.ts')).runUpdateJob();
      const { update } = await import('../update-flow.ts');
      if (!(await update(only, options))) process.exitCode = 1;
    });
}
