import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { WebSocket } from '@fastify/websocket';
import type { Access, Credentials } from '../access/access.ts';
import { isOwner } from '../access/owner.ts';
import type { Rights } from '../access/rights.ts';
import type { DraftValues } from '../contract/drafts.ts';
import { Refusal } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import { AppFrame, type LiveFrame } from '../contract/live.ts';
import type { Actor } from '../contract/rights.ts';
import type { Drafts } from '../drafts/drafts.ts';
import type { Redactor } from '../guards/redactor.ts';
import type { Presence } from '../sessions/presence.ts';
import type { CoreEvent } from '../store/bus.ts';
import { unlessDamaged } from '../store/database.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { parseJson } from '../store/json.ts';
import { limitAnonymous } from './anonymous-connections.ts';
import { createBatching } from './batching.ts';
import { refusalFor } from './errors.ts';
import type { Frames } from './frames.ts';
import { createSlimFrames, type SlimFrames } from './slim-frames.ts';

/** The WebSockets of open apps. A socket receives nothing until it has signed in, and only while that holds. */
export type Live = { accept(socket: WebSocket, request: IncomingMessage): void; hasViewers(): boolean };

type Viewer = {
  actor: Actor;
  credentials: Credentials;
  connection: Socket;
  expiry: NodeJS.Timeout;
  heardAt: number;
  tab?: string;
  slim?: SlimFrames;
};

/** A person's own words go back to them unredacted, or a draft would be sent with a part missing. */
const draftsFrame = (drafts: DraftValues, isAll: boolean): string =>
  JSON.stringify({ type: 'drafts', drafts, isAll } satisfies LiveFrame);

const SIGN_IN_MS = 10_000;
/** The app pings when it has heard nothing for 20 s. Someone whose phone has gone silent is no longer looking. */
const SILENT_MS = 30_000;

type LiveDeps = Pick<Infrastructure, 'bus' | 'log' | 'settings'> & {
  rights: Rights;
  redactor: Redactor;
  access: Access;
  presence: Presence;
  frames: Frames;
  drafts: Pick<Drafts, 'all'>;
  problems(): string[];
};

export function createLive(deps: LiveDeps): Live {
  const { bus, log, settings, rights, redactor, access, presence, frames, problems } = deps;
  const anonymous = limitAnonymous(LIMITS.anonymousSockets, drop);
  const viewers = new Map<WebSocket, Viewer>();
  const textOf = (frame: LiveFrame): string => JSON.stringify(redactor.redactValue(frame));
  const batching = createBatching();
  const textFor = (slim: SlimFrames | undefined, frame: LiveFrame, whole = () => textOf(frame)): string | null =>
    slim ? slim.textOf(frame, whole) : whole();
  let sentProblems = '';

  function forget(socket: WebSocket): void {
    clearTimeout(viewers.get(socket)?.expiry);
    anonymous.delete(socket);
    viewers.delete(socket);
    presence.watch(socket, null);
  }

  function drop(socket: WebSocket): void {
    forget(socket);
    socket.terminate();
  }

  /** It counts as anonymous until it has closed, which the other end can put off. */
  function refuse(socket: WebSocket, { status, code }: Pick<Refusal, 'status' | 'code'>): void {
    forget(socket);
    anonymous.add(socket);
    socket.close(4000 + status, code);
  }

  /** Runs something for one socket. A refusal closes it, and touches no other. */
  function orRefuse(socket: WebSocket, work: () => void): void {
    try {
      work();
    } catch (error) {
      const refusal = refusalFor(error);
      if (refusal.code === 'failed') log.error({ err: error }, 'a socket failed');
      refuse(socket, refusal);
    }
  }

  /** A reader that has fallen behind catches up when it connects again. */
  function write(socket: WebSocket, text: string | null): void {
    if (text === null) return;
    if (socket.bufferedAmount > LIMITS.socketBacklogBytes) drop(socket);
    else socket.send(text);
  }

  function signIn(
    socket: WebSocket,
    connection: Socket,
    credentials: Credentials,
    { after, tab, slim: isSlim, follow }: Extract<AppFrame, { type: 'auth' }>,
  ): void {
    const { actor, expiresAt } = access.signIn(credentials);
    const slim = isSlim ? createSlimFrames(redactor.redactValue, follow) : undefined;
    const hello = textFor(slim, frames.hello(actor, after));
    const own = [...viewers].filter(([, viewer]) => viewer.actor.id === actor.id);
    // The oldest goes, since a phone's dead connections must not keep its owner out.
    for (const [old] of own.slice(0, Math.max(0, own.length + 1 - LIMITS.socketsPerPerson)))
      refuse(old, { status: 429, code: 'too_fast' });
    const expiry = setTimeout(() => orRefuse(socket, expire), expiresAt - Date.now()).unref();
    anonymous.delete(socket);
    viewers.set(socket, { actor, credentials, connection, expiry, heardAt: Date.now(), tab, slim });
    const drafts = tab && unlessDamaged(() => deps.drafts.all(actor), null);
    if (drafts) write(socket, draftsFrame(drafts, true));
    write(socket, hello);
    if (slim && follow) write(socket, slim.follow(follow));
  }

  function receive(socket: WebSocket, { headers, socket: connection }: IncomingMessage, text: string): void {
    const frame = parseJson(AppFrame, text);
    const viewer = viewers.get(socket);
    if (!viewer) {
      if (frame?.type !== 'auth') throw new Refusal('unauthorized', 'The first frame must be auth.');
      if (socket.readyState === socket.OPEN)
        signIn(socket, connection, { initData: frame.initData, device: frame.device, headers }, frame);
    } else if (frame?.type === 'ping') write(socket, textOf({ type: 'pong' }));
    else if (frame?.type === 'watch') presence.watch(socket, { ...frame, personId: viewer.actor.id });
    else if (frame?.type === 'follow') write(socket, viewer.slim?.follow(frame.sessionId) ?? null);
    else if (frame?.type === 'shown') presence.noteShown(viewer.actor.id, frame);
  }

  /** People, devices or settings have changed: each socket signs in again, and is told what it may see now. */
  function greetAll(after?: number): void {
    sentProblems = problems().join();
    for (const [socket, viewer] of viewers) {
      orRefuse(socket, () => {
        viewer.actor = access.recheck(viewer.credentials).actor;
        write(socket, textFor(viewer.slim, frames.hello(viewer.actor, after)));
      });
    }
  }

  function relayDraft({ people, draft }: Extract<CoreEvent, { type: 'draft' }>): void {
    for (const [socket, { actor, tab }] of viewers)
      if (tab && tab !== draft.tab && people.includes(actor.id))
        write(socket, draftsFrame({ [draft.name]: draft.value }, false));
  }

  function relay(event: CoreEvent): void {
    if (event.type === 'draft') return void relayDraft(event);
    if (event.type === 'machines' && event.outdates !== 'state')
      return void greetAll(event.outdates === 'all' ? undefined : 0);
    const { project, isForOwners, frame } = (viewers.size > 0 && frames.of(event)) || {};
    if (!frame) return;
    const topic = event.type === 'changed' && event.topic !== 'changes' && event.topic !== 'outside' && event.topic;
    if (topic === 'people' || topic === 'sessions' || (topic && problems().join() !== sentProblems)) greetAll();
    let shared: string | undefined;
    for (const [socket, { actor, connection, slim }] of viewers) {
      if (!rights.can(actor, 'view', project) || (isForOwners && !isOwner(rights, actor))) continue;
      batching.hold(connection);
      const text = (): string | null =>
        typeof frame === 'function'
          ? textFor(slim, frame(actor))
          : textFor(slim, frame, () => (shared ??= textOf(frame)));
      orRefuse(socket, () => write(socket, text()));
    }
    if (event.type !== 'event' && event.type !== 'session') batching.flush();
  }

  function checkSockets(): void {
    for (const [socket, viewer] of viewers) {
      if (Date.now() - viewer.heardAt > 2 * SILENT_MS) drop(socket);
      // A replaced bot token or a revoked link ends the sign-in with no event.
      else orRefuse(socket, () => access.recheck(viewer.credentials) && socket.ping());
    }
  }

  bus.subscribe(relay);
  settings.onChange(() => greetAll());
  setInterval(checkSockets, SILENT_MS / 2).unref();

  return {
    hasViewers: () => viewers.size > 0,
    accept(socket, request) {
      anonymous.add(socket);
      const deadline = setTimeout(() => viewers.has(socket) || drop(socket), SIGN_IN_MS).unref();
      socket.on('message', (data) => orRefuse(socket, () => receive(socket, request, String(data))));
      // Each ping is answered, and the answers would pile up for an anonymous client that does not read them.
      socket.on('ping', () => viewers.has(socket) || drop(socket));
      socket.on('pong', () => Object.assign(viewers.get(socket) ?? {}, { heardAt: Date.now() }));
      socket.on('close', () => {
        clearTimeout(deadline);
        forget(socket);
      });
    },
  };
}

function expire(): never {
  throw new Refusal('expired', 'The launch data has expired.');
}
