import v8 from 'node:v8';

/**
 * The daemon mostly waits, so it trades some speed for memory. V8 reads each of these when it needs it, so they can be
 * set in a process that already runs.
 */
export const SMALL_HEAP_FLAGS = [
  // The young heap would grow to 32 MB, and shrink only some time after the work is over.
  '--semi-space-growth-factor=1',
  // Collections come sooner, and move what is left together.
  '--optimize-for-size',
  // The optimising compiler's own code and work space stay resident once it has run.
  '--no-opt',
];

/** Call this before loading the daemon's code, since that alone would grow the heap. */
export function keepHeapSmall(): void {
  for (const flag of SMALL_HEAP_FLAGS) v8.setFlagsFromString(flag);
}
