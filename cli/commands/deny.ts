import type { Command } from 'commander';
import { answerOne } from '../answering.ts';

export function define(program: Command): void {
  program
    .command('deny')
    .description('deny a request; with no id, the only one that waits')
    .argument('[id]', 'its id, or the start of it')
    .option('-m, --message <text>', 'a note to Claude')
    .action((id: string | undefined, { message }: { message?: string }) =>
      answerOne(id, { decision: 'deny', message }),
    );
}
