import { valuesOf } from '../flags.ts';
import { conversationIdOf, transcripts } from './history.ts';

/**
 * The conversation that Claude Code will go on writing when it is started in `cwd` with these flags. Undefined for a
 * new one, a fork, and one that is still to be picked from its list.
 */
export async function conversationOpenedBy(
  flags: string[],
  cwd: string,
  claudeHome: string,
): Promise<string | undefined> {
  if (flags.includes('--fork-session')) return undefined;
  const named = valuesOf(flags, '--resume').at(-1) ?? valuesOf(flags, '--session-id').at(-1);
  const id = named && conversationIdOf(named).toLowerCase();
  if (id && /^[0-9a-f-]{36}$/.test(id)) return id;
  if (!named && !flags.includes('--continue')) return undefined;
  for await (const found of transcripts(claudeHome))
    if (found.cwd === cwd && (!named || found.title.toLowerCase() === named.toLowerCase())) return found.id;
  return undefined;
}
