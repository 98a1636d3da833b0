import { listBackups } from '../store/backup-files.ts';
import { isLost, requireOpenable } from '../store/damage.ts';
import { openStore, type Store } from '../store/store.ts';
import { type RestoreDeps, restoreDatabase } from './restore.ts';

/** For the daemon. A lost database with no backup leaves nothing to choose, so its sessions are taken up in a new one. */
export function openOrRebuild(deps: RestoreDeps): Store {
  const hasNoChoice = isLost(deps.paths) && listBackups(deps.paths).length === 0;
  if (hasNoChoice) return restoreDatabase(deps, null, null).db;
  requireOpenable(deps.paths);
  return openStore(deps.paths);
}
