import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { replyTo } from '../../claude/answers.ts';
import type { AgentAnswer, AgentState } from '../../claude/driver.ts';
import { type AgentEvent, waitIdOf } from '../../claude/events.ts';
import { eventOfStatus } from '../../claude/status.ts';
import type { HostPaths } from '../paths.ts';
import { type FromHost, type NumberedEvent, PROTOCOL, type ToHost } from '../protocol.ts';
import { eventOfHost } from './events.ts';
import { connectHost, type HostSocket, readSpool } from './socket.ts';

/** The daemon's connection to one host. It connects again until the host is gone. */
export type HostConnection = {
  send(message: ToHost): void;
  answer(waitId: string, answer: AgentAnswer): void;
  isWaiting(waitId: string): boolean;
  state(): AgentState | null;
  gone: Promise<void>;
  close(): void;
};

type ConnectionDeps = {
  log: Logger;
  paths: HostPaths;
  /** Whether a host that does not listen may still be starting. */
  isStarting(): boolean;
  /** An event for which this throws is not acknowledged, so the host sends it again. */
  dispatch(event: AgentEvent, seq?: number): void;
  onScreen(screen: { text: string; cols: number }): void;
};

const RETRY_MS = 500;
const ACK_MS = 2000;

export function followHost({ log, paths, isStarting, dispatch, onScreen }: ConnectionDeps): HostConnection {
  /** The events that wait for an answer, by wait id. */
  const waiting = new Map<string, AgentEvent>();
  let socket: HostSocket | null = null;
  let state: AgentState | null = null;
  /** The last event that is stored and not yet acknowledged. */
  let unacknowledged: number | null = null;
  /** Every event so far was stored as it happened. */
  let isUpToDate = false;
  let closed = false;

  /** `stillWaiting` is known for a backlog. A new event's wait has only just begun. */
  function take({ seq, event: reported }: NumberedEvent, stillWaiting?: string[]): void {
    const event = eventOfHost(reported, stillWaiting !== undefined);
    if (!event) return;
    const waitId = waitIdOf(event);
    if (waitId && (stillWaiting?.includes(waitId) ?? true)) waiting.set(waitId, event);
    if (event.type === 'wait.ended') waiting.delete(event.endedWaitId);
    dispatch(event, seq);
  }

  function acknowledge(): void {
    if (unacknowledged !== null) socket?.send({ type: 'ack', seq: unacknowledged });
    unacknowledged = null;
  }

  function receive(message: FromHost): void {
    if (message.type === 'hello') {
      waiting.clear();
      for (const numbered of message.backlog) take(numbered, message.waiting);
      state = { ...message.view, isIncompatible: message.protocol !== PROTOCOL };
      isUpToDate = true;
      dispatch({ type: 'agent.connected' });
      socket?.send({ type: 'ack', seq: message.backlog.at(-1)?.seq ?? 0 });
    } else if (message.type === 'event') {
      take(message);
      // Hooks come in bursts, and each acknowledgement wakes the host, so one covers them all.
      if (unacknowledged === null && message.event.type === 'hook') setTimeout(acknowledge, ACK_MS).unref();
      unacknowledged = message.seq;
      if (message.event.type !== 'hook') acknowledge();
    } else if (message.type === 'view') {
      state &&= { ...state, ...message.view };
      dispatch({ type: 'state.changed' });
    } else if (message.type === 'status') {
      const usage = eventOfStatus(message.payload);
      if (usage) dispatch(usage);
    } else if (message.type === 'screen') onScreen(message);
  }

  /** One connection, from start to end. False when no host listens. */
  async function connectOnce(): Promise<boolean> {
    let failed = false;
    const opened = await connectHost(paths.control, (message) => {
      try {
        if (!closed) receive(message);
      } catch (error) {
        // Calls wait meanwhile, and the host denies them if this goes on.
        log.error({ err: error }, 'could not store an event of a host');
        failed = true;
        isUpToDate = false;
        socket?.socket.destroy();
      }
    });
    if (!opened) return false;
    socket = opened;
    opened.send({ type: 'daemon' });
    await new Promise((resolve) => opened.socket.on('close', resolve));
    socket = state = null;
    if (failed) await sleep(RETRY_MS);
    return true;
  }

  async function follow(): Promise<void> {
    let hasListened = fs.existsSync(paths.spool);
    while (!closed) {
      try {
        if (await connectOnce()) hasListened = true;
        else if (!hasListened && isStarting()) await sleep(20);
        else {
          waiting.clear();
          for (const numbered of readSpool(paths)) take(numbered, []);
          dispatch({ type: 'agent.exited', exit: null, isLate: !isUpToDate });
          for (const file of [paths.spool, paths.control, paths.hooks, paths.hookLines, paths.servers, paths.groups])
            fs.rmSync(file, { force: true });
          return;
        }
      } catch (error) {
        log.error({ err: error }, 'could not follow a host');
        isUpToDate = false;
        await sleep(RETRY_MS);
      }
    }
  }

  return {
    send: (message) => socket?.send(message),
    answer(wait, answer) {
      const event = waiting.get(wait);
      waiting.delete(wait);
      if (event) socket?.send({ type: 'reply', wait, body: replyTo(event, answer) });
    },
    isWaiting: (waitId) => waiting.has(waitId),
    state: () => state,
    gone: follow(),
    close() {
      closed = true;
      socket?.socket.destroy();
    },
  };
}
