import type { Revert, RevertRequest } from '../../server/contract/changes.ts';
import { messageOf } from '../../server/contract/errors.ts';
import type { Session } from '../../server/contract/sessions.ts';
import { api } from '../api/client.ts';
import { useWhyNot } from '../api/live.ts';
import { baseName, defuse, plural, toast } from '../kit/index.ts';
import { isBusy } from '../session/life.ts';

export function useCannotRevert(session: Session): string | null {
  const cannotAnswer = useWhyNot('approve', 'revert changes');
  const cannotWrite = useWhyNot('message', 'revert changes');
  return (
    cannotAnswer ??
    cannotWrite ??
    (isBusy(session) ? 'Claude is still working. Stop the turn or let it finish first.' : null)
  );
}

export function namesOf({ paths }: Revert): string {
  return paths.length === 1 ? defuse(baseName(paths.join())) : plural(paths.length, 'file');
}

export async function revert(id: string, body: RevertRequest): Promise<void> {
  const done = await api('POST /api/sessions/:id/reverts', { params: { id }, body });
  const run = (): unknown => undo(id, done).catch((error: unknown) => toast(messageOf(error), { failed: true }));
  toast(`Reverted ${namesOf(done)}`, { action: { label: 'Undo', run } });
}

export async function undo(id: string, done: Revert): Promise<void> {
  await api('DELETE /api/sessions/:id/reverts/:revertId', { params: { id, revertId: done.id } });
  toast(`Brought back ${namesOf(done)}`);
}
