import type { Requests } from '../approvals/requests.ts';
import { type AnswerSender, agentAnswerOf } from '../approvals/send-answer.ts';
import type { Request } from '../approvals/store.ts';
import { readTranscript } from '../claude/records/transcript.ts';
import type { Outcome } from '../contract/approvals.ts';
import type { HooksDriver } from '../host/outside/driver.ts';
import { lastKeyAt, type Running, type RunningClaude } from '../host/outside/running.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { type CallRecord, type Given, witnessedOutcome } from './witness.ts';

/** A call as it passed the gate: when that was, and how long the transcript was then. */
export type GatedCall = { callId?: string; at: number; offset: number };
export type Relayed = GatedCall & { claude: RunningClaude; transcript: string; inSubagent: boolean };

/**
 * Carries answers to sessions outside, and closes their requests with what became of them. Claude Code shows its own
 * dialog meanwhile, takes the first answer, and tells the hook nothing of a Yes there. So its record and its
 * transcript are the witnesses, and there is no screen to read.
 */
export type Relay = Pick<AnswerSender, 'send' | 'deny'> & {
  follow(requestId: string, relayed: Relayed): void;
  /** The calls that have a request already. */
  callIds(): (string | undefined)[];
  /** Closes the request if its dialog has gone. An answer must not be sent without this. */
  closeIfGone(requestId: string): void;
  stop(): void;
};

/** What shows that Claude Code has taken an answer. */
type Confirmation = 'sending' | 'status' | 'transcript';

type Followed = Relayed &
  CallRecord & {
    askedAt: number;
    wasShown: boolean;
    /** When its dialog was first seen to have gone, or was answered by us. */
    leftAt?: number;
    given?: Given & { confirmedBy: Confirmation };
  };

type RelayDeps = Pick<Infrastructure, 'db' | 'log'> & {
  driver: HooksDriver;
  running: Pick<Running, 'again'>;
  requests: Requests;
  /** Runs at each look at a request that still waits. */
  review(request: Request): void;
};

const LOOK_MS = 200;
/** The transcript gets this long to say which answer it was, and the next of several dialogs to come up. */
const SETTLE_MS = 600;
/** An answer that was taken leaves its result at once. After this long without one, the desk was first. */
const RESULT_MS = 3000;
const CORRECT_MS = 60 * 60_000;
/** Where no key can be seen, as in an editor, a subagent's request is kept from the desk for this long. */
const HIDDEN_MS = 60_000;

const ANSWERED = 'It was answered in Claude Code itself.';
const HOOK_GONE = 'Claude Code no longer waits for the phone. If it still asks, answer it there.';
const HANDED_BACK = 'It was left to Claude Code’s own dialog, since someone may be at the desk.';
export const RESTARTED = 'aipager was restarted, so it can only be answered in Claude Code itself.';

export function createRelay({ db, log, driver, running, requests, review }: RelayDeps): Relay {
  const followed = new Map<string, Followed>();
  let timer: NodeJS.Timeout | undefined;

  function close(request: Request, outcome: Outcome): void {
    driver.answer(request.approval.sessionId, request.approval.id, { decision: 'none' });
    const isOurs = outcome === followed.get(request.approval.id)?.given?.outcome;
    requests.close(request, (isOurs && request.pendingAnswer?.outcome) || outcome);
  }
  const withdraw = (request: Request, note: string): void => close(request, { result: 'withdrawn', by: null, note });

  function readOn(call: Followed): void {
    for (const { facts, at, end } of readTranscript(call.transcript, call.offset)) {
      call.offset = end;
      for (const fact of facts) {
        if (fact.kind === 'hook_answer' && fact.callId === call.callId) call.hookAllowed = fact.isAllowed;
        if (fact.kind === 'result' && fact.callId === call.callId) call.result = { ...fact, at };
      }
    }
  }

  /** Why the request no longer waits for us, or null while it does. */
  function whyGone(id: string, call: Followed, now: RunningClaude): string | null {
    if (call.result || call.hookAllowed !== undefined) return ANSWERED;
    if (!driver.isWaiting('', id)) return HOOK_GONE;
    call.wasShown ||= now.status === 'waiting';
    // A subagent's dialog is drawn only once our hook has returned, so whoever is at the desk would wait for nothing.
    if (call.inSubagent) {
      const isAtDesk = now.terminal ? lastKeyAt(now) > call.askedAt : Date.now() - call.askedAt > HIDDEN_MS;
      return isAtDesk || (call.wasShown && now.status !== 'waiting' && !now.terminal) ? HANDED_BACK : null;
    }
    // While someone types, Claude Code keeps its dialog back and its status stays as it was.
    return now.status !== 'waiting' && (call.wasShown || now.statusAt > call.at) ? ANSWERED : null;
  }

  function look(id: string, call: Followed, isUrgent = false): void {
    const request = requests.find(id);
    if (!request) return void followed.delete(id);
    const hadResult = call.result !== undefined;
    const now = running.again(call.claude);
    readOn(call);
    // A hook's answer is written just after the result, so a result counts from the next look on.
    const isKnown = call.hookAllowed !== undefined || hadResult;
    const witnessed = isKnown && now ? witnessedOutcome(call, call.leftAt ?? Date.now(), call.given) : null;
    const { outcome } = request.approval;
    if (witnessed) {
      const isNotOurs = call.given !== undefined && witnessed !== call.given.outcome;
      if (witnessed.result !== outcome?.result || isNotOurs) close(request, witnessed);
    } else if (outcome) {
      const canBeCorrected = call.callId && !call.inSubagent && Date.now() - (call.leftAt ?? 0) < CORRECT_MS;
      if (!canBeCorrected) followed.delete(id);
    } else if (!now) withdraw(request, 'The session ended.');
    else if (call.given) {
      const hasMovedOn = now.status !== 'waiting' || now.statusAt >= (call.leftAt ?? 0);
      if (isKnown || (hasMovedOn && call.given.confirmedBy === 'status')) close(request, call.given.outcome);
      else if (now.status !== 'waiting' && Date.now() - (call.leftAt ?? 0) > RESULT_MS) withdraw(request, ANSWERED);
    } else {
      const gone = whyGone(id, call, now);
      call.leftAt = gone ? (call.leftAt ?? Date.now()) : undefined;
      if (gone && (isUrgent || isKnown || Date.now() - (call.leftAt ?? 0) >= SETTLE_MS)) withdraw(request, gone);
      else if (!gone && !isUrgent) review(request);
    }
    if (isKnown || !now) followed.delete(id);
  }

  function lookAtAll(): void {
    for (const [id, call] of followed) {
      try {
        look(id, call);
      } catch (error) {
        log.error({ err: error }, 'could not follow a request of a session outside');
      }
    }
    timer = followed.size > 0 ? setTimeout(lookAtAll, LOOK_MS).unref() : undefined;
  }

  function confirmationOf({ approval }: Request, { result, by }: Outcome, call: Followed | undefined): Confirmation {
    if (!call || call.inSubagent || !call.wasShown) return 'sending';
    const isOneOfSeveral = requests
      .open()
      .some((other) => other.approval.sessionId === approval.sessionId && other.approval.id !== approval.id);
    // The dialog goes on the desk's answer too. A No and a question's answer show in the transcript at once.
    const showsAtOnce = call.callId && by && (result === 'denied' || approval.subject.kind === 'question');
    if (!isOneOfSeveral) return showsAtOnce ? 'transcript' : 'status';
    // Between the dialogs of parallel calls the status stays `waiting`, so this one may have had a Yes at the desk.
    const mayBeLate = result === 'denied' && call.callId && lastKeyAt(call.claude) > call.askedAt;
    return mayBeLate ? 'transcript' : 'sending';
  }

  const send: Relay['send'] = (request, pendingAnswer) => {
    const { id, sessionId } = request.approval;
    const { outcome } = pendingAnswer;
    const call = followed.get(id);
    const answer = agentAnswerOf(request, pendingAnswer);
    const confirmedBy = confirmationOf(request, outcome, call);
    const reason = answer.decision === 'deny' ? answer.reason : undefined;
    const given = { outcome, confirmedBy, reason, answers: pendingAnswer.answers };
    db.transaction(() => {
      if (confirmedBy === 'sending') requests.close({ ...request, pendingAnswer }, outcome);
      else requests.save({ ...request, pendingAnswer });
      db.afterCommit(() => call && Object.assign(call, { given, leftAt: Date.now() }));
      driver.answer(sessionId, id, answer);
    });
  };

  return {
    send,
    deny(request, note) {
      const outcome: Outcome = { result: 'denied', by: null, note };
      send(request, { outcome });
      requests.recordAnswer(request, outcome);
    },
    follow(id, relayed) {
      followed.set(id, { ...relayed, askedAt: Date.now(), wasShown: relayed.claude.status === 'waiting' });
      timer ??= setTimeout(lookAtAll, LOOK_MS).unref();
    },
    callIds: () => [...followed.values()].map(({ callId }) => callId),
    closeIfGone(id) {
      const call = followed.get(id);
      if (call) look(id, call, true);
    },
    stop: () => clearTimeout(timer),
  };
}
