import path from 'node:path';
import type { People } from '../../access/people.ts';
import type { Rights } from '../../access/rights.ts';
import { expandHome, realPath } from '../../config/paths.ts';
import { Refusal } from '../../contract/errors.ts';
import { fullName, placeOf, splitPlace } from '../../contract/places.ts';
import { NewSession } from '../../contract/sessions.ts';
import type { Estop } from '../../guards/estop.ts';
import type { ChatActions, OfferedProject as Offered } from '../../machines/everywhere/chat.ts';
import { ESTOP_HOLD } from '../../sessions/messages/queue.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { isGroup } from '../audience.ts';
import { bold, code, rich } from '../render/rich.ts';
import type { ChatContext } from './chat-context.ts';
import type { Downloader } from './inbox.ts';
import type { SendPrompt } from './send-prompt.ts';

type NewSessionDeps = Pick<Infrastructure, 'paths'> & {
  rights: Pick<Rights, 'require'>;
  estop: Pick<Estop, 'state'>;
  people: Pick<People, 'groups'>;
  actions: Pick<ChatActions, 'projects' | 'machines'>;
  sessions: Pick<Sessions, 'all' | 'start'>;
  sendPrompt: SendPrompt;
};

const NAME_A_FOLDER =
  'Name a folder, as in "/new ~/code/shop fix the login test", or run "aipager setup" at the machine to pick your projects.';

/** Splits off the first word, or a phrase in any of the quotation marks that phones type. */
export function firstWord(text: string): { word: string; rest: string } {
  const [, quoted, bare = '', rest = ''] = /^(?:["“„«'‘](.+?)["”“»'’](?=\s|$)|(\S*))\s*(.*)$/s.exec(text) ?? [];
  return { word: quoted ?? bare, rest };
}

/** Phones turn two hyphens into a dash. */
const WORKTREE = /^(?:--|[—–])worktree(?:=(\S+))?(?:\s+|$)/i;

const placeOfOffer = ({ machine, path: project }: Offered): string => placeOf({ machine, project });

/** `/new [--worktree[=base]] [project or folder] [first message]`. On a linked machine: `devbox:shop`, `devbox:~/shop`. */
export function createNewSessionCommand(deps: NewSessionDeps) {
  const { paths, rights, estop, people, actions, sessions, sendPrompt } = deps;

  async function offeredProjects({ actor, incoming: { chatId } }: ChatContext): ReturnType<ChatActions['projects']> {
    if (!isGroup(chatId)) return actions.projects(actor);
    const linked = people.groups.all().find(({ id }) => id === chatId)?.projects ?? [];
    const projects = linked
      .map(splitPlace)
      .map(({ machine, project }) => ({ name: path.basename(project), path: project, machine }));
    return { projects, unreached: [] };
  }

  function unusedName(cwd: string, machine?: string): string {
    const taken = sessions.all().map(({ name }) => name.toLowerCase());
    const base = NewSession.shape.name.safeParse(path.basename(cwd).slice(0, 56)).data ?? 'session';
    for (let count = 1; ; count++) {
      const name = count === 1 ? base : `${base}-${count}`;
      if (!taken.includes(fullName(machine, name).toLowerCase())) return name;
    }
  }

  return async (context: ChatContext, given: string, downloader: Downloader): Promise<void> => {
    const { actor, incoming, key } = context;
    rights.require(actor, 'start');
    const { projects, unreached } = await offeredProjects(context);
    const text = given.replace(WORKTREE, '');
    const { word, rest: afterWord } = firstWord(text);
    const rest = afterWord.replace(WORKTREE, '');
    const [flag, base] = WORKTREE.exec(given) ?? WORKTREE.exec(afterWord) ?? [];
    const isMeant = ({ name, machine }: Offered): boolean =>
      [name, fullName(machine, name), placeOf({ machine, project: name })].some(
        (one) => one.toLowerCase() === word.toLowerCase(),
      );
    const matches = projects.filter(isMeant);
    const machines = actions.machines(actor);
    const offline = machines.get(/^([^:/]+)[:/]/.exec(word)?.[1]?.toLowerCase() ?? '');
    if (offline) throw new Refusal('unavailable', `${offline} Try again when it is back.`);
    const isRemote = machines.has(splitPlace(word).machine ?? '');
    const typed = isRemote ? word : /^[~/]/.test(word) ? realPath(expandHome(word, paths.home)) : undefined;
    const choices = matches.length > 0 ? matches : projects;
    // A first word that names no project may be a misspelt one, so it is never taken for a prompt unasked.
    const only = choices.length === 1 && (matches.length > 0 || !word) ? choices.map(placeOfOffer)[0] : undefined;
    // A machine that did not answer may have a project of the same name.
    const isSure = unreached.length === 0 || matches.some(({ name }) => name.toLowerCase() !== word.toLowerCase());
    const place = typed ?? incoming.chosen ?? (isSure ? only : undefined);
    if (!place) {
      const missing = unreached.length > 0 ? ` Those on ${unreached.join(', ')} cannot be reached now.` : '';
      if (choices.length === 0) throw new Refusal('bad_input', NAME_A_FOLDER + missing);
      const labelled = choices.map((one) => ({
        label: placeOfOffer(one).replace(one.home ?? paths.home, '~'),
        value: placeOfOffer(one),
      }));
      return context.ask(`In which project?${missing}`, labelled);
    }
    const { machine, project: cwd } = splitPlace(place);
    // A hub cannot follow the links in another machine's path, so there a group gets only its listed folders.
    const isLinked = machine ? projects.map(placeOfOffer).includes(place) : people.groups.reaches(incoming.chatId, cwd);
    if (isGroup(incoming.chatId) && !isLinked)
      throw new Refusal('forbidden', 'This group is not linked to that project.');

    const words = typed || matches.length > 0 ? rest : text;
    const hasMore = Boolean(incoming.files.length > 0 || incoming.forwarded || (incoming.about && !context.repliedTo));
    const prompt = (!hasMore && words) || undefined;
    await context.lineUpFor({ machine }, {});
    const session = await sessions.start(actor, {
      name: unusedName(cwd, machine),
      cwd,
      machine,
      prompt,
      key,
      worktree: !!flag,
      base,
    });
    const held = estop.state().engaged ? ESTOP_HOLD : session.hold;
    const answer = held ? `${held} Its answer will then come here.` : 'Its answer will come here.';
    const next = words || hasMore ? answer : 'Your next message goes to it.';
    const isShared =
      !flag &&
      sessions
        .all()
        .some(
          (other) => other.id !== session.id && !other.ended && other.cwd === session.cwd && other.machine === machine,
        );
    const hint = isShared ? ' Another session works there too: /new --worktree keeps them apart.' : '';
    context.respond(
      { body: rich('Started ', bold(session.name), ' in ', code(session.cwd), `. ${next}${hint}`) },
      session.id,
      { addressedBy: actor.id },
    );
    if (hasMore) await sendPrompt(context, session, downloader, { words, steer: false });
  };
}
