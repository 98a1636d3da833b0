import { execFile } from 'node:child_process';
import { Refusal } from '../contract/errors.ts';

/** A command's output. When it fails, the refusal quotes it and adds `fix`. */
export function run([program = '', ...args]: string[], fix: string): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { timeout: 60_000 }, (error, output, errors) => {
      if (!error) return resolve(output);
      const cause = error.code === 'ENOENT' ? 'it is not installed' : errors.trim() || error.message.trim();
      reject(new Refusal('failed', `\`${[program, ...args].join(' ')}\` failed (${cause}). ${fix}`));
    });
  });
}
