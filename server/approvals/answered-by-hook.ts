import type { AgentDriver } from '../claude/driver.ts';
import type { Calls } from '../sessions/timeline/calls.ts';
import { turnKey } from '../sessions/turns/authors.ts';
import type { Requests } from './requests.ts';
import type { Request } from './store.ts';

export const NOT_BY_A_PERSON = 'It was answered inside Claude Code, as by a hook of yours, with no key pressed there.';

/** Looks at an open request. It is called once a second. */
export type CloseIfRunning = (request: Request) => void;

type RunningDeps = { agent: AgentDriver; calls: Calls; requests: Requests };

/** A dialog is drawn, or drawn again, sooner than this many looks. */
const LOOKS = 2;

/**
 * When one of the user's own hooks answers a dialog, ours is left waiting, and nothing tells of that until the call
 * ends. Its card must not stay meanwhile, or someone would deny what is already running.
 */
export function createCloseIfRunning({ agent, calls, requests }: RunningDeps): CloseIfRunning {
  const watched = new Map<string, { wasShown: boolean; wasRunning: boolean; looks: number }>();
  return (request) => {
    const { id, sessionId, subject, createdAt } = request.approval;
    for (const other of watched.keys()) if (!requests.pendingCalls.get(other)) watched.delete(other);
    // A subagent's dialog is never drawn while our hook waits.
    if (request.stage !== 'dialog' || !requests.pendingCalls.get(id)?.by.startsWith(turnKey(''))) return;
    const { phase, draft, dialogKeyAt = 0 } = agent.state(sessionId) ?? {};
    // After a key in a dialog the host reports how it ended, though that can come later than these looks.
    if (dialogKeyAt >= createdAt) return;
    const before = watched.get(id) ?? { wasShown: false, wasRunning: false, looks: 0 };
    // Claude Code keeps a dialog back while someone types.
    const looks = phase === 'busy' && !draft ? before.looks + 1 : 0;
    const [running] = looks > 0 && subject.kind === 'command' ? agent.inspectCommands(sessionId, [subject]) : [];
    const wasRunning = Boolean(running?.outputFile);
    watched.set(id, { wasShown: before.wasShown || phase === 'dialog', wasRunning, looks });
    // After a stall of the daemon, a command is seen before the key that allowed it. So it counts from the next look.
    if (looks < LOOKS || !(before.wasShown || before.wasRunning)) return;
    // A denial would have ended the call at once.
    requests.close(request, { result: 'allowed', by: null, note: NOT_BY_A_PERSON });
    if (request.callId) calls.update(sessionId, request.callId, { answeredElsewhere: 'unknown' });
    agent.answer(sessionId, id, { decision: 'none' });
  };
}
