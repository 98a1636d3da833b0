import path from 'node:path';
import type { Command } from 'commander';
import { Refusal } from '../../server/contract/errors.ts';
import type { Conversation, Session } from '../../server/contract/sessions.ts';
import { chooseConversation } from '../choose-conversation.ts';
import { callDaemon } from '../daemon.ts';
import { escapeControls, say, show, table } from '../output.ts';
import { findSession } from '../session-table.ts';

export function define(program: Command): void {
  program
    .command('resume')
    .description('continue an ended session, or any earlier Claude Code conversation on this machine')
    .argument(
      '[which...]',
      "a session's name, a conversation's id, or words to search for; with none, pick from a list",
    )
    .option('--json', 'print the conversations as JSON, and resume none')
    .action((words: string[], options: { json?: boolean }) => resume(words.join(' ') || undefined, options));
}

async function resume(which: string | undefined, options: { json?: boolean }): Promise<void> {
  const [{ ensureDaemon }, { attachSession }] = await Promise.all([import('../desk.ts'), import('../attach.ts')]);
  if (!options.json) await ensureDaemon();
  const { sessions } = await callDaemon('GET /api/sessions');
  const session = which && !options.json ? findSession(sessions, which) : undefined;
  if (session) return attachSession({ id: session.id, name: session.name });

  const { conversations } = await callDaemon('GET /api/conversations', { query: { search: which } });
  if (options.json) return show(options, { conversations }, () => []);
  const nothing = `Nothing to resume${which ? ` matches "${which}"` : ''}.`;
  if (conversations.length === 0) throw new Refusal('not_found', `${nothing} Start with \`aipager session NAME\`.`);
  const chosen =
    conversations.find(({ id }) => which && id.startsWith(which) && which.length >= 8) ?? (await choose(conversations));
  if (chosen) await attachSession({ name: unusedName(chosen, sessions), resume: chosen.id });
}

async function choose(conversations: Conversation[]): Promise<Conversation | undefined> {
  if (!process.stdin.isTTY) {
    const rows = conversations.map(({ id, cwd, title }) => [id, cwd, title]);
    say(...table(rows), '', 'Continue one with `aipager resume ID`.');
    return undefined;
  }
  return chooseConversation(conversations);
}

function unusedName({ cwd, id }: Conversation, sessions: Session[]): string {
  const name = escapeControls(path.basename(cwd)).slice(0, 50) || 'session';
  return findSession(sessions, name)?.ended === null ? `${name}-${id.slice(0, 4)}` : name;
}
