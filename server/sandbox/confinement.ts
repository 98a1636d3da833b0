import path from 'node:path';
import * as z from 'zod';
import { isDenied, SYSTEM_FOLDERS } from '../policy/path-zones.ts';
import { within } from '../policy/paths.ts';
import { parseRule, type Rule } from '../policy/rules/syntax.ts';
import { PROGRAM_DIR, type ResolvedPolicy } from '../policy-files/policies.ts';

const texts = z.array(z.string());

/** The part of the policy that Claude Code is told once, at launch. */
export const Confinement = z.object({
  sandboxed: z.boolean(),
  required: z.boolean(),
  escape: z.boolean(),
  registries: z.boolean(),
  skillShell: z.boolean(),
  domains: texts,
  writable: texts,
  /** Forbidden paths and aipager's files. */
  closed: texts,
  /** Allowed folders that lie in a closed one. */
  reopened: texts,
  /** The Read denies of config.yaml. Those of its own files Claude Code follows by itself. */
  denies: texts,
  /** `Read(.env)` matches at any depth, but the sandbox applies it only at the top. These globs are the rest. */
  nested: texts,
  /** `readable_files`, and exceptions such as `Read(!.env.example)`, which the sandbox would ignore. */
  exceptions: texts,
  hiddenTools: texts,
  /** Closed paths that Claude Code itself is denied: its searches leave them out, and no linked CLAUDE.md loads them. */
  skipped: texts,
});
export type Confinement = z.infer<typeof Confinement>;

const rulesIn = (list: unknown[]): Rule[] =>
  list.map((text) => parseRule(text, 'deny', '')).flatMap((rule) => ('fault' in rule ? [] : [rule]));

const readPaths = (list: unknown[]): string[] =>
  rulesIn(list).flatMap(({ tool, content }) => (tool === 'Read' && content ? [content] : []));

/** Programs cannot run without the system's folders, and the sandbox has its own /proc and /dev. */
const isNeeded = (file: string): boolean =>
  file === PROGRAM_DIR || SYSTEM_FOLDERS.some((folder) => within(folder, file) || file === `/private${folder}`);

export function confinementOf({ policy, config, files, granted }: ResolvedPolicy, startedAtDesk: boolean): Confinement {
  const { workspace, zones } = policy;
  const { sandbox } = config.security;
  const closed = zones.areas.filter((area) => isDenied(area) && !isNeeded(area.path)).map((area) => area.path);
  const inClosed = (file: string): boolean => !closed.includes(file) && closed.some((folder) => within(file, folder));
  const reopened = zones.areas.map((area) => area.path).filter(inClosed);
  const patternsOf = (among: typeof files): string[] =>
    readPaths([...config.permissions.deny, ...among.flatMap(({ value }) => value?.permissions.deny ?? [])]);
  const patterns = patternsOf(files);
  // The sandbox has one list of exceptions for all files, so an inherited one could open what the project's own hide.
  const own = patternsOf(files.filter(({ scope }) => scope !== 'inherited'));
  const excepting = own.length > 0 ? own : patterns;
  const anyDepth = (pattern: string): string[] => {
    const name = pattern.replace(/^\.\//, '').replace(/\/(?:\*\*)?$/, '');
    return name.includes('/') || /^(?:\.|~|)$/.test(name) ? [] : [path.join(workspace, '**', name)];
  };
  const hidden = rulesIn([
    ...config.permissions.deny,
    ...(startedAtDesk ? [] : config.autonomy.non_cli_excluded_tools),
  ]);
  return {
    sandboxed: sandbox.mode !== 'off',
    required: sandbox.mode === 'required',
    escape: sandbox.allow_escape,
    registries: sandbox.package_registries,
    skillShell: config.claude.skill_shell,
    domains: [...sandbox.allowed_domains, ...granted.hosts],
    writable: [...new Set(policy.roots)].filter((root) => !closed.includes(root) && !isOwn(root, policy)),
    closed: [...new Set(closed)],
    reopened,
    // In the launch file, one leading slash would start at that file's folder.
    denies: readPaths(config.permissions.deny).map(
      (pattern) => `Read(${/^\/(?!\/)/.test(pattern) ? `/${workspace}` : ''}${pattern})`,
    ),
    nested: patterns.filter((pattern) => pattern[0] !== '!').flatMap(anyDepth),
    exceptions: [
      ...sandbox.readable_files,
      ...excepting.filter((pattern) => pattern[0] === '!').map((pattern) => pattern.slice(1)),
    ]
      .flatMap((pattern) => [path.join(workspace, pattern), ...anyDepth(pattern)])
      .filter(
        (file) =>
          within(file, workspace) && !closed.some((folder) => within(folder, workspace) && within(file, folder)),
      ),
    hiddenTools: hidden.filter(({ content }) => content === null).map(({ tool }) => tool),
    skipped: [...new Set(closed)].filter((file) => !reopened.some((below) => within(below, file))),
  };
}

const isOwn = (file: string, { zones }: ResolvedPolicy['policy']): boolean =>
  zones.areas.some((area) => area.zone === 'own' && within(file, area.path));
