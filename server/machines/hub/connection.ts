import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, Refusal } from '../../contract/errors.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { timeText } from '../../usage/dates.ts';
import { LinkFailure } from '../link/failure.ts';
import type { Pipe } from '../link/pipe.ts';
import { FeedFrame, type Follow } from '../link/protocol.ts';
import { type Call, type CallInput, type Client, openClient } from './client.ts';
import { parseFromMachine } from './person-ids.ts';

/** The hub's calls to one machine and its feed, across all the links that come and go. */
export type Connection = {
  /** Takes this pipe in place of any other. Resolves when it has ended, and rejects if that was for a fault. */
  use(pipe: Pipe): Promise<void>;
  /** Null from a link's first snapshot until its end. */
  offlineSince(): number | null;
  /** For a refusal or a hold. Null while it is online. */
  whyOffline(): string | null;
  /** Resolves once the machine knows the hub's people as they are now, or the link has ended. */
  ready(): Promise<void>;
  /** Asks for the feed afresh, with the people as they are now. */
  follow(): void;
  /** One with an actor waits for `ready`, and is refused while the machine is offline. */
  call: Call;
  forward(key: string, actor: Actor, input: CallInput): Promise<unknown>;
  /** The result, or null if the machine is offline or slow. One that has just been slow is not waited for again. */
  briefly<Result>(work: () => Promise<Result>): Promise<Result | null>;
  client(): Promise<Client>;
  close(lingerMs?: number): void;
};

type ConnectionDeps = Pick<Infrastructure, 'settings' | 'log'> & {
  /** When it was last heard, before this daemon started. */
  heardAt: number;
  wanted(): Omit<Follow, 'silenceMs'>;
  /** An error ends the link, so that the next one brings again what could not be stored. */
  receive(frame: FeedFrame): void;
  onOpen(): void;
  onOffline(): void;
};

export const BRIEF_MS = 2000;
const FRAME_TYPES = new Set<unknown>(FeedFrame.options.map(({ shape }) => shape.type.value));

export function createConnection(name: string, deps: ConnectionDeps): Connection {
  const { settings, log } = deps;
  const silenceMs = (): number => settings.get().links.silence_seconds * 1000;
  let current: { client: Client; fault?: LinkFailure; stopFeed?(): void } | undefined;
  let offlineSince: number | null = deps.heardAt;
  let awaited: { promise: Promise<void>; resolve(): void } | undefined;
  let slowAt = 0;
  let isClosed = false;

  const ready = async (): Promise<void> => awaited?.promise;
  const whyOffline = (): string | null =>
    offlineSince === null ? null : `${name} has been offline since ${timeText(offlineSince)}.`;

  function expectSnapshot(): void {
    if (awaited) return;
    let resolve = (): void => {};
    awaited = { promise: new Promise((done) => (resolve = done)), resolve };
  }

  function markReady(): void {
    awaited?.resolve();
    awaited = undefined;
  }

  function receive(line: string, client: Client): void {
    const json = parseFromMachine(line);
    // A later version may have more kinds.
    if (!FRAME_TYPES.has(Reflect.get(Object(json), 'type'))) return;
    const frame = FeedFrame.safeParse(json).data;
    if (!frame)
      throw new LinkFailure('failed', `${name} sent what this aipager cannot read. Update both to one version.`);
    if (frame.type === 'beat') client.noteBeat(frame.at);
    if (frame.type === 'snapshot') offlineSince = null;
    deps.receive(frame);
    if (frame.type === 'snapshot') markReady();
  }

  function follow(): void {
    const link = current;
    if (!link) return;
    expectSnapshot();
    link.stopFeed?.();
    link.stopFeed = link.client.follow({ ...deps.wanted(), silenceMs: silenceMs() }, (line) => {
      try {
        receive(line, link.client);
      } catch (error) {
        log.warn(`The link to ${name} is ended: ${messageOf(error)}`);
        if (error instanceof LinkFailure) link.fault = error;
        link.client.close();
      }
    });
  }

  function drop(): void {
    const link = current;
    if (!link) return;
    current = undefined;
    link.client.close();
    const wasOnline = offlineSince === null;
    offlineSince ??= link.client.heardAt();
    markReady();
    if (wasOnline) deps.onOffline();
  }

  async function client(): Promise<Client> {
    await ready();
    if (current && offlineSince === null) return current.client;
    throw new Refusal('unavailable', `${whyOffline()} Nothing was done or kept, so try again when it is back.`);
  }

  const forward = async (key: string, actor: Actor | null, input: CallInput): Promise<unknown> =>
    ((!actor && current?.client) || (await client())).call(key, actor, input);

  return {
    async use(pipe) {
      if (isClosed) return pipe.close();
      drop();
      expectSnapshot();
      const link: typeof current = { client: await openClient(name, pipe, silenceMs) };
      if (isClosed) return link.client.close();
      current?.client.close();
      current = link;
      deps.onOpen();
      follow();
      await link.client.closed;
      if (current === link) drop();
      if (link.fault) throw link.fault;
    },
    offlineSince: () => offlineSince,
    whyOffline,
    ready,
    follow,
    // The client has parsed the reply with that route's schema.
    call: forward as Call,
    forward,
    async briefly(work) {
      if (!current || offlineSince !== null || current.client.heardAt() < slowAt) return null;
      const late = new AbortController();
      const timeout = sleep(BRIEF_MS, null, { signal: late.signal }).then(() => {
        slowAt = Date.now();
        return null;
      });
      const result = work().catch((error: unknown) => {
        if (error instanceof Refusal && error.code === 'unavailable') return null;
        throw error;
      });
      return Promise.race([result, timeout]).finally(() => late.abort());
    },
    client,
    close(lingerMs = 0) {
      const link = current;
      [isClosed, current] = [true, undefined];
      offlineSince ??= Date.now();
      markReady();
      link?.stopFeed?.();
      if (link && lingerMs > 0) setTimeout(link.client.close, lingerMs).unref();
      else link?.client.close();
    },
  };
}
