import fs from 'node:fs';
import type { Server } from 'node:http';
import * as z from 'zod';
import { type HookCall, serveHooks } from '../../../hook/endpoint.ts';
import { type HookReply, NO_OPINION, promptRefusal } from '../../../hook/replies.ts';
import { replyTo } from '../../claude/answers.ts';
import type { AgentAnswer, AgentDriver } from '../../claude/driver.ts';
import type { AgentEvent } from '../../claude/events.ts';
import { hooksSwitch } from '../../claude/settings/disabled-hooks.ts';
import { isOn, readLayers, settingOf } from '../../claude/settings/layers.ts';
import { eventOfHook } from '../../claude/translate.ts';
import type { Abilities } from '../../contract/outside.ts';
import { outsideId } from '../../contract/outside-id.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { newWaitId } from '../waits.ts';
import { hooksIn, outsidePlaces, refreshScript } from './installation.ts';
import type { RunningClaude } from './running.ts';

/** The Claude Code that an event comes from. */
export type OutsideSource = { sessionId: string; conversationId: string; transcript: string; pid: number };

/** The driver for a Claude Code that aipager did not start. It has the user-level hooks, and no terminal. */
export type HooksDriver = Pick<AgentDriver, 'answer' | 'isWaiting' | 'hold' | 'close'> & {
  can(claude: RunningClaude): Abilities;
  hasHooks(claude: RunningClaude): boolean;
  /** A wait that `dispatch` neither answers nor holds is left to Claude Code. */
  listen(dispatch: (source: OutsideSource, event: AgentEvent) => void): void;
};

type Wait = { call: HookCall; event: AgentEvent; heartbeat?: NodeJS.Timeout; beatAt: number };

const HEARTBEAT_MS = 1000;
/** The hook gives up after ten silent seconds, which a daemon that was hung hears of only after its other news. */
const SILENT_MS = 8000;
const Sender = z.object({ session_id: z.uuid(), transcript_path: z.string() });

/** Nothing sandboxes such a session, so whatever the core says, only a denial or a person's answer is passed on. */
export function outsideReply(event: AgentEvent, answer: AgentAnswer): HookReply {
  const isPersonsYes = answer.decision === 'allow' && answer.byPerson === true && event.type === 'dialog.opened';
  if (answer.decision !== 'deny' && !isPersonsYes) return NO_OPINION;
  if (event.type === 'turn.started') return promptRefusal(answer.reason ?? '');
  const reply = replyTo(event, answer);
  return 'trust' in reply ? NO_OPINION : reply;
}

/** The setting that keeps the user's hooks from running in a folder, named for a person. */
export function hooksBlockedBy(cwd: string, claudeHome: string): string | undefined {
  const layers = readLayers({ cwd, claudeHome });
  const managedOnly = settingOf(layers, 'allowManagedHooksOnly');
  const off = hooksSwitch(layers) ?? (managedOnly?.isManaged && isOn(managedOnly.value) ? managedOnly : undefined);
  return off && `${off.key} in ${off.source}`;
}

export const hooksRunIn = (
  paths: Infrastructure['paths'],
  { claudeHome, cwd, skipsHooks }: Pick<RunningClaude, 'claudeHome' | 'cwd' | 'skipsHooks'>,
): boolean => !skipsHooks && hooksIn(paths, claudeHome) === 'all' && !hooksBlockedBy(cwd, claudeHome);

export function createHooksDriver({ paths, db, log }: Pick<Infrastructure, 'paths' | 'db' | 'log'>): HooksDriver {
  const { socket, silent } = outsidePlaces(paths);
  const waits = new Map<string, Wait>();
  let server: Server | undefined;

  function end(waitId: string, answer: AgentAnswer = { decision: 'none' }): void {
    const wait = waits.get(waitId);
    waits.delete(waitId);
    clearInterval(wait?.heartbeat);
    wait?.call.respond(outsideReply(wait.event, answer));
  }

  function isWaiting(waitId: string): boolean {
    if (performance.now() - (waits.get(waitId)?.beatAt ?? 0) > SILENT_MS) end(waitId);
    return waits.has(waitId);
  }

  function receive(call: HookCall, dispatch: Parameters<HooksDriver['listen']>[0]): void {
    fs.rmSync(silent, { force: true });
    const waitId = newWaitId();
    const sender = Sender.safeParse(call.payload).data;
    const event = eventOfHook({ payload: call.payload, wait: waitId });
    if (!sender || !event) {
      call.respond(NO_OPINION);
      return;
    }
    const { session_id: conversationId, transcript_path: transcript } = sender;
    const pid = Number(/pid=(\d+)/.exec(call.url ?? '')?.[1]);
    const source = { sessionId: outsideId(conversationId), conversationId, transcript, pid };
    waits.set(waitId, { call, event, beatAt: performance.now() });
    call.onAbandoned(() => end(waitId));
    try {
      dispatch(source, event);
    } catch (error) {
      log.error({ err: error, event: event.type }, 'could not handle an event of a session outside');
    }
    if (!waits.get(waitId)?.heartbeat) end(waitId);
  }

  return {
    hasHooks: (claude) => hooksRunIn(paths, claude),
    can(claude) {
      // A script shows no dialog, and would hang for as long as the hook waits.
      const answer = claude.runsIn !== 'script' && hooksRunIn(paths, claude);
      return { answer, type: false, steer: false, confine: false };
    },
    listen(dispatch) {
      for (const file of [socket, silent]) fs.rmSync(file, { force: true });
      server = serveHooks(socket, { hook: (call) => receive(call, dispatch), status() {} });
      server.on('error', (error) => log.error({ err: error }, 'cannot serve the hooks of sessions outside'));
      try {
        refreshScript(paths);
      } catch (error) {
        log.error({ err: error }, 'could not write the script of the user-level hooks');
      }
    },
    answer: (_, waitId, answer) => db.afterCommit(() => end(waitId, answer)),
    hold(_, waitId) {
      const wait = waits.get(waitId);
      if (!wait) return;
      wait.heartbeat ??= setInterval(() => {
        if (!isWaiting(waitId)) return;
        wait.beatAt = performance.now();
        wait.call.keepAlive?.();
      }, HEARTBEAT_MS).unref();
    },
    isWaiting: (_, waitId) => isWaiting(waitId),
    close() {
      for (const waitId of waits.keys()) end(waitId);
      server?.close();
    },
  };
}
