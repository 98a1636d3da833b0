import { EventEmitter, once } from 'node:events';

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
};
export type Message = { session: string; via: 'app' | 'chat'; accepted: boolean; reachedModel: boolean };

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
    answers: [] as Answer[],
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
