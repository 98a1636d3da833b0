const STATUS = {
  bad_input: 400,
  unauthorized: 401,
  expired: 401,
  forbidden: 403,
  device_unpaired: 403,
  bad_code: 403,
  not_found: 404,
  conflict: 409,
  already_answered: 409,
  outdated: 409,
  hook_failed: 409,
  no_sandbox: 409,
  running_outside: 409,
  busy_outside: 409,
  too_large: 413,
  too_fast: 429,
  failed: 500,
  unavailable: 503,
  opening: 503,
} as const;

export type ErrorCode = keyof typeof STATUS;
export const ERROR_CODES = /* @__PURE__ */ Object.keys(STATUS) as ErrorCode[];

/** The body of every refusal. `meant` is what the refused input was probably meant as. */
export type ErrorReply = { error: { code: ErrorCode; message: string; meant?: string[] } };

/** A failure that a person is meant to read: its message says what happened and what to do. */
export class Refusal extends Error {
  readonly code: ErrorCode;
  readonly meant?: string[];

  constructor(code: ErrorCode, message: string, meant?: string[]) {
    super(message);
    this.code = code;
    this.meant = meant;
  }

  get status(): number {
    return STATUS[this.code];
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The result, or null if it throws: for a failure whose cause makes no difference. */
export function orNull<Result>(work: () => Result): Result | null {
  try {
    return work();
  } catch {
    return null;
  }
}
