import { findPaths } from '../../server/config/paths.ts';
import { UsageError } from '../output.ts';
import { openIntegration } from './integration.ts';
import { probeShell } from './probe.ts';
import { loginShell, SHELLS, type Shell } from './shells.ts';

type Report = { done(text: string): void; warn(text: string): void };

export function requireLoginShell(): Shell {
  const shell = loginShell(process.env);
  if (shell) return shell;
  const name = `aipager shell install ${SHELLS.join('|')}`;
  throw new UsageError(`Your login shell (${process.env.SHELL || 'unset'}) is not supported. Name one: ${name}`);
}

/** Installs the integration, tries it, and says only what the try has shown. */
export async function installShell(shell: Shell, report: Report): Promise<void> {
  const added = `aipager's line is in ${openIntegration(findPaths()).install(shell).join(' and ')}.`;
  const problem = await probeShell(shell);
  if (problem) return report.warn(`${added} ${problem}`);
  report.done(`${added} In a new terminal, \`claude\` starts a session. \`aipager shell uninstall\` undoes this.`);
}
