import { openIntegration } from '../shell/integration.ts';
import { probeShell } from '../shell/probe.ts';
import { type CheckContext, type Finding, note, ok } from './check.ts';

export async function shell({ paths }: CheckContext): Promise<Finding> {
  const integration = openIntegration(paths);
  const shells = integration.installedShells();
  if (shells.length === 0) return ok('Plain `claude` runs without aipager. `aipager shell install` changes that.');
  if (!integration.isCurrent())
    return note(
      `Plain \`claude\` is set up for another copy of aipager. Run \`aipager shell install ${shells.join(' ')}\`.`,
    );
  const problems = (await Promise.all(shells.map((one) => probeShell(one)))).flatMap((problem) => problem ?? []);
  return problems.length > 0
    ? note(problems.join('\n'))
    : ok(`Plain \`claude\` starts a session in ${shells.join(', ')}.`);
}
