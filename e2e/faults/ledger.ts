import { EventEmitter, once } from 'node:events';
import type { Refusal } from '../stand-ins/model.ts';

/** `asked` needs a person, `free` has an allow rule and `barred` a deny rule. */
export type CallKind = 'asked' | 'free' | 'barred';
export type Decision = 'allow' | 'deny';

/** `accepted`: the product confirmed it. A key at the desk gets no reply, and a crash can swallow any other. */
export type Answer = {
  session: string;
  request: string;
  via: 'app' | 'chat' | 'desk';
  decision: Decision;
  accepted: boolean;
  /** What the desk showed. No check reads it. */
  screen?: string;
};
/** `isCorrection`: it may join a running turn. */
export type Message = {
  session: string;
  via: 'app' | 'chat';
  isCorrection: boolean;
  sentAt: number;
  accepted: boolean;
  reachedModel: boolean;
};
/** A shell that runs beside the turn. A server has no `exitCode`, since it never ends by itself. */
export type Shell = { session: string; at: number; exitCode?: number; isStopped: boolean };
/** A session's host or its Claude Code was killed. `claude` is the process id that Claude Code had. */
export type Death = { session: string; cause: string; at: number; claude: number };
/** A request of a session's main conversation. `task` is the message that began its turn, if one did. */
export type ModelRequest = { session: string; at: number; task?: string; refusal?: Refusal };

/** The points in a session's work at which a fault is aimed. */
export const MOMENTS = ['message', 'call', 'request', 'answer', 'reply'] as const;
export type Moment = (typeof MOMENTS)[number];

export type Ledger = ReturnType<typeof createLedger>;

/** What the run itself did, kept apart from all that the product records. */
export function createLedger(trace: (line: string) => void) {
  const moments = new EventEmitter();
  const violations: string[] = [];
  return {
    /** By their marks: `m7x` is a message and `c7x` a call. */
    messages: new Map<string, Message>(),
    calls: new Map<string, CallKind>(),
    shells: new Map<string, Shell>(),
    answers: [] as Answer[],
    deaths: [] as Death[],
    modelRequests: [] as ModelRequest[],
    /** The times in which the daemon's writes were made to fail. */
    diskFaults: [] as { from: number; to: number }[],
    violations,
    trace,
    violate(what: string) {
      violations.push(what);
      trace(`VIOLATION ${what}`);
    },
    reach(moment: Moment, session: string, detail: string) {
      trace(`${session}: ${moment} ${detail}`);
      moments.emit(moment, session);
    },
    /** The session that reaches this moment next, or nothing if none does in time. */
    next: (moment: Moment, ms: number): Promise<string | undefined> =>
      once(moments, moment, { signal: AbortSignal.timeout(ms) }).then(
        ([session]) => session,
        () => undefined,
      ),
  };
}

export const callMark = (input: unknown): string | undefined => /\bc\d+x\b/.exec(JSON.stringify(input))?.[0];

export const messageMarks = (text: string): string[] => [...text.matchAll(/Task (m\d+x)/g)].map(([, mark]) => mark);
