import { checkClaude, checkLogin } from '../../server/claude/program.ts';
import { hookRoundTrip } from '../../server/host/round-trip.ts';
import { type Finding, note, ok, type Patient } from './finding.ts';

export async function claudeVersion({ config }: Patient): Promise<Finding> {
  const { path, version } = await checkClaude(config, process.env);
  return ok(`${version}, at ${path}`);
}

export async function claudeLogin({ config }: Patient): Promise<Finding> {
  const claude = await checkClaude(config, process.env).catch(() => null);
  if (!claude) return note('Not checked until Claude Code runs.');
  await checkLogin(claude.path, process.env);
  return ok('Claude Code has a login or a key.');
}

export async function hooks({ paths }: Patient): Promise<Finding> {
  await hookRoundTrip(paths);
  return ok('A call went to the socket and its answer came back.');
}
