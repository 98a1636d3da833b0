import type { Command } from 'commander';
import { answerOne } from '../answering.ts';

export function define(program: Command): void {
  program
    .command('approve')
    .description('allow a request; with no id, the only one that waits')
    .argument('[id]', 'its id, or the start of it')
    .option('--code <code>', 'a one-time code, where one is needed')
    .option('--answer <text>', 'the answer to a question; repeat it for each', (text: string, all: string[] = []) => [
      ...all,
      text,
    ])
    .action((id: string | undefined, { code, answer }: { code?: string; answer?: string[] }) =>
      answerOne(id, { decision: 'allow', code, picks: answer }),
    );
}
