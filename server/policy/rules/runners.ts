import { isInterpreter } from '../shell/interpreters.ts';
import { list } from '../shell/options.ts';
import { SHELLS, WRAPPERS } from '../shell/wrappers.ts';

/** Prefixes that run whatever follows them, with the number of operands of their own that come first. */
const RUNNERS = new Map<string, number>([
  ...list('npx pnpx bunx uvx eval source . find awk sed').map((name) => [name, 0] as const),
  ...['npm exec', 'npm x', 'pnpm exec', 'pnpm dlx', 'yarn dlx', 'yarn exec', 'bun x', 'bundle exec', 'mise exec'].map(
    (name) => [name, 0] as const,
  ),
  ...list('uv poetry pipenv pipx conda pdm hatch devbox nix deno').map((name) => [`${name} run`, 0] as const),
  ...['ssh', 'direnv exec', 'kubectl exec', 'docker compose exec', 'docker compose run'].map(
    (name) => [name, 1] as const,
  ),
  ...list('docker podman docker-compose').flatMap((name) => [
    [`${name} exec`, 1] as const,
    [`${name} run`, 1] as const,
  ]),
]);

/** Where, in a command's words, the part starts that a runner or interpreter runs; 0 if it is neither. */
export function innerStart(words: string[]): number {
  const name = words[0]?.replace(/^.*\//, '') ?? '';
  const length = [3, 2, 1].find(
    (count) => words.length >= count && RUNNERS.has([name, ...words.slice(1, count)].join(' ')),
  );
  const generic = SHELLS.has(name) || isInterpreter(name) || WRAPPERS.has(name);
  if (!length && !generic) return 0;
  let at = length ?? 1;
  let own = RUNNERS.get([name, ...words.slice(1, at)].join(' ')) ?? WRAPPERS.get(name)?.own ?? 0;
  const valued = (flag: string): boolean =>
    WRAPPERS.get(name)?.flags.has(flag) ?? /^(?:-[uw]|--(?:user|env|volume|workdir|package|name))$/.test(flag);
  while (at < words.length && (/^-|^\w+=/.test(words[at] ?? '') || own-- > 0)) at += valued(words[at] ?? '') ? 2 : 1;
  return at;
}

/** Whether a Bash rule leaves open what a runner or interpreter runs, as `npx *` and `zsh -lc *` do. */
export function trustsAnyCode(content: string): boolean {
  const open = content.replace(/:\*$/, ' *');
  if (!open.includes('*')) return false;
  const fixed = open.slice(0, open.indexOf('*'));
  let words = fixed.split(/\s+/).filter((word) => /\w|\./.test(word) || word === '-');
  words = words.slice(
    Math.max(
      0,
      words.findIndex((word) => !/^\w+=/.test(word)),
    ),
  );
  if (words.every((word) => /^\w+=/.test(word))) return true;
  // In `py*` the program itself is still open.
  if (words.length === 1 && !/[\s/]$/.test(fixed)) return true;
  for (let at = innerStart(words); at > 0; at = innerStart(words)) {
    const takesCode = words.slice(1, at).some((flag) => /^-[a-z]*[ce]$|^--eval$/.test(flag));
    const name = words[0]?.replace(/^.*\//, '') ?? '';
    if (
      at >= words.length ||
      ['find', 'awk', 'sed', 'eval'].includes(name) ||
      (takesCode && (SHELLS.has(name) || isInterpreter(name)))
    )
      return true;
    words = words.slice(at);
  }
  return false;
}
