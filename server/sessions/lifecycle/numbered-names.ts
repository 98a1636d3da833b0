import type { Records } from '../records.ts';
import { sameName } from './admission.ts';

/** Runs a start under the wanted name or, if that is taken, under `NAME-2`, `NAME-3` and so on. */
export type WithFreeName = <Result>(wanted: string, start: (name: string) => Promise<Result>) => Promise<Result>;

/** `aipager session` reads these as its subcommands, so it could not attach to a session of such a name. */
const RESERVED = ['ls', 'kill'];
/** Leaves room for the number. */
const STEM_CHARS = 60;

export function createNumberedNames(records: Pick<Records, 'live'>): WithFreeName {
  /** Two terminals can ask before either session is stored. */
  const starting = new Set<string>();
  return async (wanted, start) => {
    const taken = [...RESERVED, ...starting, ...records.live().map(({ name }) => name)];
    const stem = wanted.slice(0, STEM_CHARS).replace(/\p{Surrogate}$/u, '');
    let name = wanted;
    for (let number = 2; taken.some((other) => sameName(other, name)); number++) name = `${stem}-${number}`;
    starting.add(name);
    return start(name).finally(() => starting.delete(name));
  };
}
