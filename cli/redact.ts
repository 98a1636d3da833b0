import { once } from 'node:events';
import { findPaths } from '../server/config/paths.ts';
import { openSettings } from '../server/config/settings.ts';
import { redactStream } from '../server/guards/leaks/stream.ts';
import { createRedactor } from '../server/guards/redactor.ts';

/** `aipager policy redact`. Latin-1 maps each byte to itself, so all but the secrets comes out byte for byte. */
export async function redactInput(): Promise<void> {
  const paths = findPaths();
  const { redact } = createRedactor({ paths, settings: openSettings(paths) });
  // Not a pipeline, which would hand a refusal to standard output, where it counts as a reader that left.
  for await (const text of redactStream(process.stdin.setEncoding('latin1'), redact)) {
    if (!process.stdout.write(text, 'latin1')) await once(process.stdout, 'drain');
  }
}
