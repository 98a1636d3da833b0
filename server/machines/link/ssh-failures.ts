import { LinkFailure } from './failure.ts';

/** How an `ssh` ended that brought no greeting. `code` is null if we ended it. */
export type SshEnd = { destination: string; code: number | null; stderr: string };

/** The exit code of `ssh` itself. Any other is the remote command's. */
const OF_SSH = 255;
const SHOWN_CHARS = 300;

type Cause = { codes: number[]; says: RegExp; explain(destination: string): string };

const CAUSES: Cause[] = [
  {
    codes: [OF_SSH],
    says: /HOST IDENTIFICATION HAS CHANGED|Host key for \S+ has changed|REVOKED HOST KEY/,
    explain: (to) =>
      `The host key of ${to} has changed, so it may be another machine. If you know why, run \`ssh ${to}\`, remove the old key with the \`ssh-keygen -R\` command that it prints, and accept the new one.`,
  },
  {
    codes: [OF_SSH],
    says: /Host key verification failed/,
    explain: (to) =>
      `The host key of ${to} is not known yet. Run \`ssh ${to}\` once, check the fingerprint and accept it.`,
  },
  {
    codes: [OF_SSH],
    says: /Permission denied \(|Too many authentication failures/,
    explain: (to) =>
      `${to} wants a password, or a key that aipager cannot use, and a link cannot prompt. Run \`ssh-copy-id ${to}\`. A key with a passphrase works only through an agent that aipager's daemon can reach.`,
  },
  {
    codes: [OF_SSH],
    says: /Bad (configuration|owner|port)|bad configuration options|^usage: ssh/m,
    explain: (to) => `ssh does not accept its configuration or ${to}. Run \`ssh ${to}\` to see why.`,
  },
  {
    codes: [126, 127],
    says: /(?:)/,
    explain: (to) =>
      `\`aipager\` was not found on ${to}. Install it there. If it is installed, the shell that ssh starts lacks it on its PATH: run \`command -v node aipager\` there, and give both paths with --command '/path/node /path/aipager'.`,
  },
  {
    codes: [1, 2],
    says: /unknown command|invalid choice/,
    explain: (to) => `The aipager on ${to} is too old a version to link. Run \`aipager update\` there.`,
  },
];

export function explainSshEnd({ destination, code, stderr }: SshEnd): LinkFailure {
  const cause = CAUSES.find(({ codes, says }) => code !== null && codes.includes(code) && says.test(stderr));
  if (cause) return new LinkFailure('failed', cause.explain(destination));
  const said = stderr.trim().split(/\r?\n/).at(-1)?.slice(0, SHOWN_CHARS);
  const detail = said ? ` (${said})` : '';
  if (code === null || code === OF_SSH)
    return new LinkFailure(
      'offline',
      `${destination} does not answer${detail}. Check that \`ssh ${destination}\` works.`,
    );
  const fix = 'If its key is restricted to a command, that must be the one in docs/machines.md.';
  return new LinkFailure('failed', `\`aipager link\` ended at once on ${destination}${detail}. ${fix}`);
}
