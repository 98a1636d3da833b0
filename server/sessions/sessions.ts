import { Refusal } from '../contract/errors.ts';
import type { Actor } from '../contract/rights.ts';
import type { NewSession, Session, SessionChange } from '../contract/sessions.ts';
import { placesOf } from '../host/places.ts';
import { createBoard } from './board.ts';
import { followConversation } from './conversation.ts';
import { createFolders, type Folders } from './folders.ts';
import { createHistory, type History } from './history.ts';
import { createLauncher } from './launcher.ts';
import { createLifecycle } from './lifecycle.ts';
import { createMessages } from './messages.ts';
import type { Parts } from './parts.ts';
import { createQueue } from './queue.ts';
import { createReplies } from './replies.ts';
import { followResults } from './results.ts';
import { keepRetention } from './retention.ts';
import { createScreens, type Screens } from './screens.ts';
import { createSending, type Sending } from './sending.ts';
import { createStarting, type DeskRequest, type Starting } from './starting.ts';
import { followSubagents } from './subagents.ts';
import { followTurns } from './turns.ts';

/** All that an adapter may do with sessions. Each function that takes an actor checks their rights. */
export type Sessions = Sending &
  History &
  Screens &
  Pick<Folders, 'projects' | 'browse'> &
  Pick<Starting, 'conversations'> & {
    /** Those that the actor may see. While nothing changes, those who see all get the same array. */
    list(actor: Actor): Session[];
    get(actor: Actor, id: string): Session;
    /** With no check: the caller filters for its reader. */
    all(): Session[];
    peek(id: string): Session | undefined;
    folderOf(id: string): string | undefined;
    start(actor: Actor, request: NewSession): Promise<Session>;
    atDesk(actor: Actor, request: DeskRequest): Promise<{ session: Session; socket: string; started: boolean }>;
    change(actor: Actor, id: string, change: SessionChange): Promise<Session>;
    end(actor: Actor, id: string): Promise<Session>;
    restart(actor: Actor, id: string): Promise<Session>;
  };

export function createSessions(base: Parts): Sessions {
  const { paths, rights } = base;
  const parts = {
    ...base,
    messages: createMessages(base),
    launcher: createLauncher(base),
    folders: createFolders(base),
  };
  // They hear each event in this order: a session has ended before its queue is settled, and a turn has begun before its calls.
  const replies = createReplies(parts);
  followTurns({ ...parts, replies });
  followResults(parts);
  followSubagents(parts);
  followConversation(parts);
  const lifecycle = createLifecycle(parts);
  const queue = createQueue(parts);
  keepRetention(parts);
  const board = createBoard({ ...parts, queue });
  const sending = createSending({ ...parts, queue });
  const starting = createStarting({ ...parts, lifecycle, sending });

  function get(actor: Actor, id: string): Session {
    rights.require(actor, 'view');
    const session = board.find(id);
    if (!session) throw new Refusal('not_found', 'There is no such session.');
    rights.require(actor, 'view', session.cwd);
    return session;
  }

  return {
    ...sending,
    ...createHistory(parts),
    ...createScreens(parts),
    projects: parts.folders.projects,
    browse: parts.folders.browse,
    conversations: starting.conversations,
    list(actor) {
      rights.require(actor, 'view');
      return rights.roleOf(actor).folders
        ? board.all().filter(({ cwd }) => rights.can(actor, 'view', cwd))
        : board.all();
    },
    get,
    all: board.all,
    peek: board.find,
    folderOf: (id) => base.records.find(id)?.cwd,
    start: async (actor, request) => get(actor, await starting.start(actor, request)),
    async atDesk(actor, request) {
      const { id, started } = await starting.atDesk(actor, request);
      return { session: get(actor, id), socket: placesOf(paths, id).control, started };
    },
    change: (actor, id, change) => lifecycle.change(actor, id, change).then(() => get(actor, id)),
    end: (actor, id) => lifecycle.end(actor, id).then(() => get(actor, id)),
    restart: (actor, id) => lifecycle.restart(actor, id).then(() => get(actor, id)),
  };
}
