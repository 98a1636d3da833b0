import { messageOf, Refusal } from '../../contract/errors.ts';

/** `offline` passes by itself, `failed` needs the fix in its message, and `unlinked` was the other end's choice. */
export type FailureKind = 'offline' | 'failed' | 'unlinked';

/** Why a link did not come up. */
export class LinkFailure extends Refusal {
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string) {
    super(kind === 'offline' ? 'unavailable' : 'conflict', message);
    this.kind = kind;
  }

  static of(error: unknown): LinkFailure {
    return error instanceof LinkFailure ? error : new LinkFailure('failed', messageOf(error));
  }
}
