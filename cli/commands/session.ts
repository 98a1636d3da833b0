import type { Command } from 'commander';
import { Refusal } from '../../server/contract/errors.ts';
import type { NewSession } from '../../server/contract/sessions.ts';
import { callDaemon } from '../daemon.ts';
import { say, show } from '../output.ts';
import { findSession, sessionTable } from '../session-table.ts';
import { INTERRUPT_OPTION, TAKE_OVER_OPTION } from '../take-over.ts';

type WorktreeOptions = Pick<NewSession, 'worktree' | 'base' | 'skipHooks' | 'takeOver' | 'interrupt'>;

export function define(program: Command): void {
  const session = program
    .command('session')
    .description('start a session in this folder, or attach to the one with that name; Ctrl+] detaches')
    .usage('NAME [--worktree [--base BRANCH]] [-- claude args] | ls | kill NAME')
    .argument('<name>')
    .argument('[claude args...]', 'passed on to Claude Code, after --')
    .option('-w, --worktree', 'start in a new worktree, on a new branch')
    .option('--base <branch>', 'the branch that the worktree starts from')
    .option('--skip-hooks', "leave out the worktree's hooks, filters and set-up command")
    .option(...TAKE_OVER_OPTION)
    .option(...INTERRUPT_OPTION)
    .action(async (name: string, args: string[], options: WorktreeOptions) =>
      (await import('../attach.ts')).attachSession({ name, args, ...options }),
    );
  session
    .command('ls')
    .description('list the sessions')
    .option('--json', 'print JSON')
    .action(async (options: { json?: boolean }) => {
      const listed = await callDaemon('GET /api/sessions');
      show(options, listed, () => sessionTable(listed.sessions));
    });
  session.command('kill').description('end a session; its history stays').argument('<name>').action(kill);
}

async function kill(name: string): Promise<void> {
  const found = findSession((await callDaemon('GET /api/sessions')).sessions, name);
  if (!found) throw new Refusal('not_found', `There is no session named ${name}. \`aipager session ls\` lists them.`);
  await callDaemon('DELETE /api/sessions/:id', { params: { id: found.id } });
  say(`${found.name} has ended.`);
}
