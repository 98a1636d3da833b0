import path from 'node:path';
import { expandHome, realPath } from '../config/paths.ts';
import { Refusal } from '../contract/errors.ts';
import { NewSession } from '../contract/sessions.ts';
import { isGroup } from './audience.ts';
import type { BotCore } from './core.ts';
import type { Exchange } from './exchange.ts';
import { bold, code, rich } from './rich.ts';

type Folder = { name: string; path: string };

/** The first word, or what stands in quotes as phones type them, and the rest. */
export function firstWord(text: string): { word: string; rest: string } {
  const [, quoted, bare = '', rest = ''] = /^(?:["“„«'‘](.+?)["”“»'’](?=\s|$)|(\S*))\s*(.*)$/s.exec(text) ?? [];
  return { word: quoted ?? bare, rest };
}

function offered({ sessions, people }: BotCore, { actor, incoming: { chatId } }: Exchange): Folder[] {
  if (!isGroup(chatId)) return sessions.projects(actor).projects;
  const linked = people.groups.all().find(({ id }) => id === chatId)?.projects ?? [];
  return linked.map((folder) => ({ name: path.basename(folder), path: folder }));
}

function freeName({ sessions }: BotCore, cwd: string): string {
  const taken = sessions.all().map(({ name }) => name.toLowerCase());
  const base = NewSession.shape.name.safeParse(path.basename(cwd).slice(0, 56)).data ?? 'session';
  for (let count = 1; ; count++) {
    const name = count === 1 ? base : `${base}-${count}`;
    if (!taken.includes(name.toLowerCase())) return name;
  }
}

/** `/new [project or folder] [first message]`. */
export async function newSession(core: BotCore, exchange: Exchange, text: string): Promise<void> {
  const { actor, incoming, key } = exchange;
  core.rights.require(actor, 'start');
  const projects = offered(core, exchange);
  const { word, rest } = firstWord(text);
  const matches = projects.filter(({ name }) => name.toLowerCase() === word.toLowerCase());
  const typed = /^[~/]/.test(word) ? realPath(expandHome(word, core.paths.home)) : undefined;
  const choices = matches.length > 0 ? matches : projects;
  // A first word that names no project may be a misspelt one, so it is never taken for a prompt unasked.
  const only = choices.length === 1 && (matches.length > 0 || !word) ? choices[0]?.path : undefined;
  const cwd = typed ?? incoming.chosen ?? only;
  if (!cwd && choices.length === 0)
    throw new Refusal(
      'bad_input',
      'Name a folder, as in "/new ~/code/shop fix the login test", or list some under projects in config.yaml.',
    );
  if (!cwd)
    return exchange.ask(
      'In which project?',
      choices.map((one) => ({ label: one.path.replace(core.paths.home, '~'), value: one.path })),
    );
  if (isGroup(incoming.chatId) && !core.people.groups.reaches(incoming.chatId, cwd))
    throw new Refusal('forbidden', 'This group is not linked to that project.');

  const prompt = (typed || matches.length > 0 ? rest : text) || undefined;
  const session = await core.sessions.start(actor, { name: freeName(core, cwd), cwd, prompt, key });
  const next = prompt ? 'Its answer will come here.' : 'Reply to this message to prompt it.';
  exchange.respond({ body: rich('Started ', bold(session.name), ' in ', code(session.cwd), `. ${next}`) }, session.id);
}
