import { createElement } from 'react';
import type { Session, SessionChange, Trouble } from '../../server/contract/sessions.ts';
import { isRunning } from '../../server/contract/task-states.ts';
import { api } from '../api/client.ts';
import { useMe, useWhyNot } from '../api/live.ts';
import { confirm, toast } from '../kit/index.ts';
import { offeringTakeOver } from '../outside/take-over.ts';
import { describeCounts } from '../tasks/counts.ts';
import { RestartLosses } from '../tasks/RestartLosses.tsx';

export function isBusy({ status }: Session): boolean {
  return status === 'working' || status === 'waiting';
}

export function hasOnlySubagents({ turn, tasks }: Session): boolean {
  return !turn && tasks.subagents > 0;
}

/** Claude itself is at work, in a turn or on a command such as /compact, so a new message does not start at once. */
export function isClaudeBusy(session: Session): boolean {
  return isBusy(session) && !hasOnlySubagents(session);
}

/** Why this person cannot end, restart or change the session now, or null. */
export function useCannotManage({ createdBy }: Session): string | null {
  const own = useMe().id === createdBy.id;
  return useWhyNot(own ? 'start' : 'manage_sessions', own ? 'manage sessions' : 'manage other people’s sessions');
}

export function stopTurn({ id }: Session): Promise<unknown> {
  return api('POST /api/sessions/:id/stop', { params: { id } });
}

export function updateSession({ id }: Session, body: SessionChange): Promise<unknown> {
  return api('PATCH /api/sessions/:id', { params: { id }, body });
}

/** Asks first if a restart would cut a turn or a task short, or erase a draft at the desk. */
export async function confirmRestart(session: Session): Promise<boolean> {
  const { id, name, tasks, deskDraft } = session;
  const cutsTurn = isClaudeBusy(session);
  const hasTasks = describeCounts(tasks) !== '';
  if (!cutsTurn && !hasTasks && !deskDraft) return true;
  const listed = hasTasks ? (await api('GET /api/sessions/:id/tasks', { params: { id } })).tasks : [];
  return confirm({
    title: `Restart ${name}?`,
    text: createElement(RestartLosses, { session, cutsTurn, running: listed.filter(isRunning) }),
    action: 'Restart',
    danger: true,
  });
}

const startAgain = (id: string): Promise<Session | null> =>
  offeringTakeOver((body) => api('POST /api/sessions/:id/restart', { params: { id }, body }));

/** Also resumes an ended session. */
export async function restart(session: Session): Promise<void> {
  if (await confirmRestart(session)) await startAgain(session.id);
}

/** Sends a failed message, or a failed turn's prompt, again. A session that has ended is resumed first. */
export async function retryFailure(
  { id, status }: Session,
  { turnId, messageId }: Pick<Trouble, 'turnId' | 'messageId'>,
): Promise<void> {
  if (status === 'ended' && !(await startAgain(id))) return;
  if (messageId) await api('POST /api/sessions/:id/messages/:messageId/retry', { params: { id, messageId } });
  else if (turnId) {
    const { state } = await api('POST /api/sessions/:id/turns/:turnId/retry', { params: { id, turnId } });
    if (state !== 'queued' && state !== 'typing') toast('This turn has been retried already.');
  }
}

/** Takes the trouble of that time off Home. */
export function markSeen(id: string, at: number): Promise<unknown> {
  return api('POST /api/sessions/:id/seen', { params: { id }, body: { at } });
}

export async function endSession({ id, name }: Session): Promise<void> {
  const agreed = await confirm({
    title: `End ${name}?`,
    text: 'Claude and everything it started stop. The history and the files stay, and you can resume it later.',
    action: 'End session',
    danger: true,
  });
  if (agreed) await api('DELETE /api/sessions/:id', { params: { id } });
}
