import fs from 'node:fs';
import { type Logger, pino } from 'pino';
import { LIMITS } from '../contract/limits.ts';

/** JSON lines in a file of bounded size. Each passes through `redact`, and none can fail the work that it reports. */
export function openLog(file: string, redact: (entry: unknown) => unknown): Logger {
  function write(line: string): void {
    try {
      if ((fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > LIMITS.logBytes) fs.renameSync(file, `${file}.1`);
      fs.appendFileSync(file, `${JSON.stringify(redact(JSON.parse(line)))}\n`, { mode: 0o600 });
    } catch {
      // The disk is full, and there is nowhere else to say so.
    }
  }
  return pino({ base: undefined }, { write });
}
