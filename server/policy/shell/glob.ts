import { type Budget, spend } from '../limits.ts';
import { type FileSystem, type Located, locate } from '../paths.ts';

const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|[^\]]){0,64}\]|./gsu;
const WILD = /^(?:[*?]$|\[.)/s;

export const escapeGlob = (text: string): string => text.replace(/[\\*?[\]]/g, '\\$&');

/** The existing names that a shell pattern stands for. */
export function expandGlob(pattern: string, cwd: Located, fs: FileSystem, budget: Budget): string[] {
  let names = [''];
  for (const [index, segment] of pattern.split('/').entries()) {
    const tokens = segment.match(TOKEN) ?? [];
    const folders = index === 0 ? names : names.map((name) => `${name}/`);
    spend(budget, folders.length);
    if (!tokens.some((token) => WILD.test(token))) {
      names = folders.map((folder) => folder + segment.replace(/\\(.)/gs, '$1'));
      continue;
    }
    const tests = tokens.map(testFor);
    const dotted = segment.startsWith('.');
    names = folders.flatMap((folder) => {
      const entries = fs.list(locate(folder || '.', cwd, fs).real);
      spend(budget, entries.length / 4);
      return entries.filter((name) => (dotted || name[0] !== '.') && matches(tests, name)).map((name) => folder + name);
    });
  }
  return names;
}

/** Null stands for `*`. */
type Test = ((char: string) => boolean) | null;

function testFor(token: string): Test {
  if (token === '*') return null;
  if (token === '?' || token.includes('[:')) return () => true;
  if (!WILD.test(token)) return (char) => char === token || `\\${char}` === token;
  const negated = token[1] === '!' || token[1] === '^';
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return (char) => negated !== ranges.some(([, low = '', high = low]) => low <= char && char <= high);
}

/** Backs up only to the last `*`, so a hostile pattern cannot make it slow as it could a regular expression. */
function matches(tests: Test[], name: string): boolean {
  const chars = [...name];
  let [at, step, starAt, starStep] = [0, 0, 0, -1];
  while (at < chars.length) {
    const test = tests[step];
    if (test === null) [starStep, starAt] = [step++, at];
    else if (test?.(chars[at] ?? '')) [at, step] = [at + 1, step + 1];
    else if (starStep >= 0) [at, step] = [++starAt, starStep + 1];
    else return false;
  }
  return tests.every((test, index) => index < step || test === null);
}
