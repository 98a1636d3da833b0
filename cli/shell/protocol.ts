/** With this exit code `main.ts` has the shim run the real program. Shims outlive updates, so it never changes. */
export const RUN_REAL_PROGRAM = 97;

/** With this variable set, the shim prints its name and its arguments, and runs nothing. */
export const PROBE = 'AIPAGER_SHELL_PROBE';
