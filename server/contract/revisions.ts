/**
 * A card that is asked again after a restore begins at the restore's time in seconds. That is far above this, and above
 * the revision on any button from before, which may stand beside a diff that no longer holds.
 */
const RESTORED = 1e9;

export const firstRevisionAfter = (restoredAt: number): number => Math.floor(restoredAt / 1000);

export const isRestored = ({ revision }: { revision: number }): boolean => revision >= RESTORED;

/** Whether a card is known to have changed since it was first shown. */
export const isRevised = ({ revision }: { revision: number }): boolean => revision > 0 && revision < RESTORED;
