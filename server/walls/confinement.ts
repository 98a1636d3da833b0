import path from 'node:path';
import * as z from 'zod';
import { isClosed, SYSTEM_FOLDERS } from '../policy/bounds.ts';
import { within } from '../policy/paths.ts';
import { anchor } from '../policy/rules/path-pattern.ts';
import { parseRule, type Rule } from '../policy/rules/syntax.ts';
import { PROGRAM_DIR, type Standing } from './policies.ts';

const texts = z.array(z.string());

/** The part of the policy that Claude Code is told once, at launch. */
export const Confinement = z.object({
  sandboxed: z.boolean(),
  escape: z.boolean(),
  registries: z.boolean(),
  skillShell: z.boolean(),
  domains: texts,
  writable: texts,
  /** Forbidden paths and aipager's files. */
  closed: texts,
  /** Paths and patterns that are readable although they lie in a closed path or match a denied one. */
  reopened: texts,
  /** The Read and Edit denies of config.yaml. Those of its own files Claude Code follows by itself. */
  denies: texts,
  hiddenTools: texts,
  /** Closed paths inside the workspace, which Claude Code's searches are told to leave out. */
  skipped: texts,
});
export type Confinement = z.infer<typeof Confinement>;

const rulesIn = (list: unknown[]): Rule[] =>
  list.map((text) => parseRule(text, 'deny', '')).flatMap((rule) => ('fault' in rule ? [] : [rule]));

export function confinementOf({ policy, config, sources }: Standing, startedAtDesk: boolean): Confinement {
  const { workspace, bounds } = policy;
  const { sandbox } = config.security;
  // Programs cannot run without the system's folders, and the sandbox has its own /proc and /dev.
  const needed = (file: string): boolean =>
    file === PROGRAM_DIR || SYSTEM_FOLDERS.some((dir) => within(dir, file) || file === `/private${dir}`);
  const closed = bounds.areas.filter((area) => isClosed(area) && !needed(area.path)).map((area) => area.path);
  const inClosed = (file: string): boolean => !closed.includes(file) && closed.some((folder) => within(file, folder));
  const open = bounds.areas.map((area) => area.path).filter(inClosed);
  const exceptions = rulesIn(sources.flatMap(({ deny }) => deny)).flatMap(({ tool, content }) => {
    if (tool !== 'Read' || !content?.startsWith('!')) return [];
    const { pattern } = anchor(content.slice(1), workspace, policy);
    return [path.join(workspace, pattern), ...(pattern.includes('/') ? [] : [path.join(workspace, '**', pattern)])];
  });
  const own = rulesIn(config.permissions.deny);
  const hidden = [...own, ...(startedAtDesk ? [] : rulesIn(config.autonomy.non_cli_excluded_tools))];
  return {
    sandboxed: sandbox.mode !== 'off',
    escape: sandbox.allow_escape,
    registries: sandbox.package_registries,
    skillShell: config.claude.skill_shell,
    domains: sandbox.allowed_domains,
    writable: [...new Set(policy.roots)].filter((root) => !closed.includes(root)),
    closed: [...new Set(closed)],
    reopened: [...open, ...exceptions],
    denies: own
      .filter(({ tool, content }) => content !== null && (tool === 'Read' || tool === 'Edit'))
      // In the launch file, one leading slash would start at that file's folder.
      .map(({ tool, content }) => `${tool}(${content?.replace(/^\/(?!\/)/, () => `/${workspace}/`)})`),
    skipped: closed.filter((file) => within(file, workspace) && !open.some((below) => within(below, file))),
    hiddenTools: hidden.filter(({ content }) => content === null).map(({ tool }) => tool),
  };
}

/** How the present confinement differs from that of a running session. */
export function compare(then: Confinement, now: Confinement): 'same' | 'changed' | 'tightened' {
  const gained = (from: string[], to: string[]): boolean => to.some((entry) => !from.includes(entry));
  const tighter = (a: Confinement, b: Confinement): boolean =>
    b.sandboxed &&
    (!a.sandboxed ||
      (a.registries && !b.registries) ||
      gained(b.domains, a.domains) ||
      gained(b.writable, a.writable) ||
      gained(b.reopened, a.reopened) ||
      gained(a.closed, b.closed) ||
      gained(a.denies, b.denies));
  if (tighter(then, now)) return 'tightened';
  const lists = (['denies', 'hiddenTools'] as const).some(
    (key) => gained(then[key], now[key]) || gained(now[key], then[key]),
  );
  const switches = then.skillShell !== now.skillShell || (now.sandboxed && then.escape !== now.escape);
  return lists || switches || tighter(now, then) ? 'changed' : 'same';
}
