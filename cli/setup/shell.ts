import type { Paths } from '../../server/config/paths.ts';
import { messageOf } from '../../server/contract/errors.ts';
import { installShell } from '../shell/install.ts';
import { openIntegration } from '../shell/integration.ts';
import { loginShell } from '../shell/shells.ts';
import type { Prompter } from './prompter.ts';

/** Offers the shell integration for the login shell. A script gets it only by `--shell`; `--no-shell` spares the question. */
export async function offerShell(paths: Paths, prompter: Prompter, wanted: boolean | undefined): Promise<void> {
  const shell = loginShell(process.env);
  if (!shell || wanted === false) return;
  if (!wanted) {
    if (!prompter.isInteractive || openIntegration(paths).installedShells().includes(shell)) return;
    prompter.tell(
      'Typing `claude` in a project can start it under aipager, so that it has',
      `your rules and is on your phone. This adds one line to ${shell}'s startup file.`,
    );
    if (!(await prompter.confirm('Have plain `claude` start under aipager?', true))) return;
  }
  await installShell(shell, prompter).catch((error: unknown) => {
    if (wanted) throw error;
    prompter.warn(messageOf(error));
  });
}
