import type { Command } from 'commander';
import type { RestoreOptions } from '../restore.ts';

export function define(program: Command): void {
  program
    .command('restore')
    .description('replace a damaged or lost database with its newest sound backup; sessions run on')
    .argument('[backup]', 'another one, from `aipager backup ls`, or the path of any copy')
    .option('--empty', 'use no backup, and start a new database')
    .option('--force', 'replace the database although it is sound')
    .action(async (name: string | undefined, options: RestoreOptions) =>
      (await import('../restore.ts')).restore(name, options),
    );
}
