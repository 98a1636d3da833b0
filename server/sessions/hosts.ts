import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Payload } from '../../hook/payloads.ts';
import { gateReply } from '../../hook/replies.ts';
import { messageOf } from '../contract/errors.ts';
import { connectHost, type Link, readSpool } from '../host/link.ts';
import { placesOf } from '../host/places.ts';
import type { FromHost, HostEvent, Numbered, Origin, ToHost, View } from '../host/protocol.ts';
import type { Base } from '../store/base.ts';
import { isStorageError } from '../store/database.ts';
import { CountRow } from '../store/json.ts';
import type { Records } from './records.ts';

/** What the parts of the core hear from a session's host. */
export type Heard =
  | Exclude<HostEvent, { type: 'hook' }>
  | { type: 'hook'; payload: Payload; wait?: string; origin?: Origin }
  /** The host's backlog has been taken in. */
  | { type: 'connected'; protocol: number }
  | { type: 'view' }
  | { type: 'status'; payload: unknown }
  | { type: 'screen'; text: string; cols: number }
  /** The host has gone without an `exit`: it was killed, or the machine restarted. */
  | { type: 'lost' };

/** The daemon's connections to the hosts. */
export type Hosts = {
  /** Connects, and connects again, until the host is gone. `exited` is known for a host that this daemon started. */
  follow(id: string, exited?: Promise<unknown>): void;
  /** Listeners run in order, in the transaction that notes the event as stored. */
  listen(listener: (id: string, heard: Heard) => void): void;
  send(id: string, message: ToHost): void;
  /** A transaction whose messages to hosts are sent only if it is stored. */
  atomically<Result>(work: () => Result): Result;
  /** Null while the host is not connected. */
  view(id: string): View | null;
  isWaiting(id: string, wait: string): boolean;
  /** Resolves once the host has gone. */
  gone(id: string): Promise<void>;
  /** Resolves once each followed host has been reached or given up. */
  reached(): Promise<void>;
  close(): void;
};

type Peer = {
  link: Link | null;
  view: View | null;
  waiting: Set<string>;
  gone: Promise<void>;
  /** The last event that is stored and not yet acknowledged. */
  owed: number | null;
};

/** How long a host may take to start listening. */
const START_MS = 30_000;
const RETRY_MS = 500;
const ACK_MS = 2000;

export function createHosts({ db, log, paths, records }: Base & { records: Records }): Hosts {
  const peers = new Map<string, Peer>();
  const listeners: ((id: string, heard: Heard) => void)[] = [];
  let outgoing: (() => void)[] | null = null;
  let closed = false;

  function send(id: string, message: ToHost): void {
    if (outgoing) return void outgoing.push(() => send(id, message));
    const peer = peers.get(id);
    if (message.type === 'reply') peer?.waiting.delete(message.wait);
    peer?.link?.send(message);
  }

  function atomically<Result>(work: () => Result): Result {
    if (outgoing) return work();
    const held: (() => void)[] = [];
    outgoing = held;
    try {
      const result = db.transaction(work);
      outgoing = null;
      for (const release of held) release();
      return result;
    } catch (error) {
      outgoing = null;
      records.reload();
      throw error;
    }
  }

  function tell(id: string, heard: Heard): void {
    atomically(() => {
      for (const listener of listeners) listener(id, heard);
    });
  }

  function take(id: string, peer: Peer, { seq, event }: Numbered): void {
    const wait = 'wait' in event && event.type !== 'settled' ? event.wait : undefined;
    if (event.type === 'settled') peer.waiting.delete(event.wait);
    const stored = db.get(CountRow, 'SELECT host_seq AS count FROM sessions WHERE id = ?', id) ?? 0;
    const note = (): unknown => db.run('UPDATE sessions SET host_seq = max(host_seq, ?) WHERE id = ?', seq, id);
    try {
      // One that still waits is taken again, since its reply may have been lost with the last daemon.
      if (seq > stored || (wait && peer.waiting.has(wait))) {
        atomically(() => {
          note();
          tell(id, event.type === 'hook' ? { ...event, payload: Payload.parse(event.payload) } : event);
        });
      }
    } catch (error) {
      if (isStorageError(error)) throw error;
      // An event that can never be taken in must not hold up those after it, nor let its call through.
      log.error({ err: error, session: id }, 'skipped an event of a host');
      if (wait) send(id, { type: 'reply', wait, body: gateReply('deny', `aipager failed: ${messageOf(error)}`) });
    }
  }

  /** Hooks come in bursts, and each acknowledgement wakes the host, so one covers them all. */
  function acknowledge(peer: Peer, { seq, event }: Numbered): void {
    const ack = (): void => {
      if (peer.owed !== null) peer.link?.send({ type: 'ack', seq: peer.owed });
      peer.owed = null;
    };
    if (peer.owed === null && event.type === 'hook') setTimeout(ack, ACK_MS).unref();
    peer.owed = seq;
    if (event.type !== 'hook') ack();
  }

  function receive(id: string, peer: Peer, message: FromHost): void {
    if (message.type === 'hello') {
      peer.waiting = new Set(message.waiting);
      for (const numbered of message.backlog) take(id, peer, numbered);
      peer.view = message.view;
      tell(id, { type: 'connected', protocol: message.protocol });
      send(id, { type: 'ack', seq: message.backlog.at(-1)?.seq ?? 0 });
    } else if (message.type === 'event') {
      const { event } = message;
      if ((event.type === 'hook' || event.type === 'trust') && event.wait) peer.waiting.add(event.wait);
      take(id, peer, message);
      acknowledge(peer, message);
    } else if (message.type === 'view') {
      peer.view = message.view;
      tell(id, { type: 'view' });
    } else if (message.type === 'status' || message.type === 'screen') tell(id, message);
  }

  /** One connection, from start to end. False when no host listens. */
  async function converse(id: string, peer: Peer): Promise<boolean> {
    let failed = false;
    const link = await connectHost(placesOf(paths, id).control, (message) => {
      try {
        if (!closed) receive(id, peer, message);
      } catch (error) {
        // Nothing was acknowledged, so the host sends it all again. Calls meanwhile wait, and are denied in the end.
        log.error({ err: error, session: id }, 'could not store an event of a host');
        failed = true;
        peer.link?.socket.destroy();
      }
    });
    if (!link) return false;
    peer.link = link;
    link.send({ type: 'daemon' });
    await new Promise((resolve) => link.socket.on('close', resolve));
    peer.link = peer.view = null;
    if (failed) await sleep(RETRY_MS);
    return true;
  }

  async function run(id: string, peer: Peer, exited?: Promise<unknown>): Promise<void> {
    const places = placesOf(paths, id);
    let starting = !fs.existsSync(places.spool) && (exited !== undefined || !fs.existsSync(places.control));
    const started = (): void => {
      starting = false;
    };
    exited?.then(started, started);
    while (!closed) {
      try {
        if (await converse(id, peer)) started();
        else if (starting && Date.now() < records.get(id).launch.at + START_MS) await sleep(20);
        else {
          for (const numbered of readSpool(places)) take(id, peer, numbered);
          if (!records.get(id).ended) tell(id, { type: 'lost' });
          for (const file of [places.spool, places.control, places.hooks]) fs.rmSync(file, { force: true });
          return void peers.delete(id);
        }
      } catch (error) {
        log.error({ err: error, session: id }, 'could not follow a host');
        await sleep(RETRY_MS);
      }
    }
  }

  return {
    follow(id, exited) {
      const peer: Peer = { link: null, view: null, waiting: new Set(), gone: Promise.resolve(), owed: null };
      peers.set(id, peer);
      peer.gone = run(id, peer, exited);
    },
    listen: (listener) => void listeners.push(listener),
    send,
    atomically,
    view: (id) => peers.get(id)?.view ?? null,
    isWaiting: (id, wait) => peers.get(id)?.waiting.has(wait) ?? false,
    gone: async (id) => peers.get(id)?.gone,
    async reached() {
      for (let waited = 0; waited < 2000 && [...peers.values()].some(({ view }) => !view); waited += 5) await sleep(5);
    },
    close() {
      closed = true;
      for (const { link } of peers.values()) link?.socket.destroy();
    },
  };
}
