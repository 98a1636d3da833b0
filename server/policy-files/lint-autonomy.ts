import type { Finding } from '../contract/policy.ts';
import type { Policy } from '../policy/context.ts';
import { lintUseless } from '../policy/lint.ts';
import { absolute, withHome } from '../policy/paths.ts';
import { didYouMean, meantRules } from '../policy/rules/mistakes/meant.ts';
import { mended } from '../policy/rules/mistakes/mistake.ts';
import { PATH_MISTAKES } from '../policy/rules/mistakes/paths.ts';
import { whyUseless } from '../policy/rules/mistakes/useless.ts';
import { nearestTool } from '../policy/rules/tool-names.ts';
import { disk } from './disk.ts';

/** Why an entry does nothing, with what was meant; null if it works. */
type WhyIdle = (entry: string, policy: Policy) => string | null;

const RULE = /^(\w+) ?\((.*)\)$/s;
/** Brackets are left out, since real folders have them, as in `app/[id]`. */
const WILDCARD = /[*?]/;

/** The tool and pattern of an entry that is written as a rule. */
function asRule(entry: string): { tool: string; pattern: string } | null {
  const [, name = '', pattern = ''] = RULE.exec(entry.trim()) ?? [];
  const tool = name && nearestTool(name);
  return tool ? { tool, pattern } : null;
}

const whyNoPath =
  (toRule: (pattern: string) => string): WhyIdle =>
  (entry, { home, workspace }) => {
    if (disk.entry(absolute(withHome(entry, home), workspace))) return null;
    // A folder may be named like a rule, as in `web (old)`.
    const [, inRule] = /^(?:Read|Edit|Write)\((.*)\)$/is.exec(entry) ?? [];
    const why =
      inRule !== undefined
        ? 'It takes a path, not a rule.'
        : (PATH_MISTAKES.find(({ isIn }) => isIn(entry))?.why ??
          (WILDCARD.test(entry) ? 'A wildcard is taken letter for letter.' : null));
    const meant = mended(inRule ?? entry, PATH_MISTAKES)
      .map((path) => path.replace(/^\/\//, '/').replace(/(?<=.)(?:\/\*+)+$/, ''))
      .map((path) => (WILDCARD.test(path) ? toRule(path.replace(/^\//, '//')) : path));
    return why && why + didYouMean(meant);
  };

const commandsOf = (rules: string[]): string[] =>
  rules.map((rule) => rule.slice('Bash('.length, -1).replace(/^([^*]*)[ :]\*$/, '$1'));

const whyNoPrefix: WhyIdle = (entry) => {
  const written = asRule(entry);
  if (written && written.tool !== 'Bash') return 'It takes a command, not a rule. Move it to permissions.deny.';
  const rule = `Bash(${written?.pattern ?? entry.trim()})`;
  const why = written ? 'It takes a command, not a rule.' : whyUseless(rule, 'deny')?.message;
  return why ? why + didYouMean(commandsOf(meantRules(rule, 'deny'))) : null;
};

const whyNoProgram: WhyIdle = (entry) => {
  if (entry === '*' || entry.includes('/') || !/[\s,*(]/.test(entry)) return null;
  const commands = commandsOf(meantRules(`Bash(${asRule(entry)?.pattern ?? entry})`, 'deny'));
  const programs = commands.flatMap((command) => /^[\w.-]+/.exec(command) ?? []);
  return `It takes a program's name alone.${didYouMean([...new Set(programs)])}`;
};

const CHECKS = [
  ['forbidden_paths', whyNoPath((pattern) => `the deny rule Read(${pattern})`)],
  ['allowed_roots', whyNoPath(() => 'each folder by its name')],
  ['readable_roots', whyNoPath(() => 'each folder by its name')],
  ['forbidden_commands', whyNoPrefix],
  ['allowed_commands', whyNoProgram],
  [
    'non_cli_excluded_tools',
    (entry) => lintUseless(entry, 'deny', '')[0]?.message.replace('It is skipped. ', '') ?? null,
  ],
] as const satisfies [string, WhyIdle][];

/** The entries of config.yaml's `autonomy` lists that match nothing. */
export function lintAutonomy(policy: Policy, source: string): Finding[] {
  return CHECKS.flatMap(([key, whyIdle]) =>
    policy.autonomy[key].flatMap((rule): Finding[] => {
      const why = whyIdle(rule, policy);
      return why ? [{ kind: 'ignored', source, rule, message: `In ${key} it matches nothing. ${why}` }] : [];
    }),
  );
}
