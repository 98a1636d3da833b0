import { isDeepStrictEqual } from 'node:util';
import type { Rights } from '../access/rights.ts';
import { expandHome, realPath } from '../config/paths.ts';
import type { Edit } from '../config/settings.ts';
import { suitsUnattended, switchToUnattended } from '../config/unattended.ts';
import { whyHostIsBroad } from '../contract/broad-hosts.ts';
import type { SandboxState } from '../contract/decision.ts';
import { Refusal } from '../contract/errors.ts';
import type {
  PolicyView,
  PresetChange,
  RuleChange,
  RuleFile,
  SandboxChange,
  Saved,
  Suggestion,
} from '../contract/policy.ts';
import type { Actor } from '../contract/rights.ts';
import type { Audit } from '../guards/audit/audit.ts';
import type { OneTimeCodes } from '../guards/one-time-codes.ts';
import { ruleText } from '../policy/lint.ts';
import { whyTooBroad } from '../policy/propose.ts';
import { didYouMean, meantRules } from '../policy/rules/mistakes/meant.ts';
import { whyUseless } from '../policy/rules/mistakes/useless.ts';
import { LISTS } from '../policy/rules/syntax.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { lintPolicy } from './lint.ts';
import type { Policies } from './policies.ts';
import { postureOf } from './posture.ts';
import { editRuleFile, type Lists, withRules } from './rule-files.ts';

/** The policy as people read and edit it. */
export type PolicyEditor = {
  view(actor: Actor, workspace?: string): Promise<PolicyView>;
  /** The real path of a project that is in use and that the actor may see. Settings files are read only there. */
  knownProject(actor: Actor, folder: string): string;
  changeRules(actor: Actor, change: RuleChange): Saved;
  changeSandbox(actor: Actor, change: SandboxChange): Saved;
  changePreset(actor: Actor, change: PresetChange): Promise<void>;
};

type PolicyEditorDeps = Pick<Infrastructure, 'paths' | 'settings' | 'bus'> & {
  rights: Rights;
  policies: Policies;
  audit: Audit;
  codes: OneTimeCodes;
  sandboxState(): Promise<SandboxState>;
  /** The projects of sessions, the latest first. */
  projects(): string[];
  suggestions(project: string): Suggestion[];
};

const rulesOf = (lists: Lists): RuleFile['rules'] =>
  LISTS.flatMap((list) => lists[list].map((entry) => ({ list, text: ruleText(entry) })));

export function createPolicyEditor(deps: PolicyEditorDeps): PolicyEditor {
  const { paths, settings, bus, rights, policies, audit, codes, sandboxState, projects, suggestions } = deps;
  const resolve = (folder: string): string => realPath(expandHome(folder, paths.home));
  const knownTo = (actor: Actor): string[] =>
    [...new Set([...projects(), ...settings.get().projects.map(resolve)])].filter((folder) =>
      rights.can(actor, 'view', folder),
    );

  function knownProject(actor: Actor, workspace: string): string {
    rights.require(actor, 'view');
    const folder = resolve(workspace);
    if (knownTo(actor).includes(folder)) return folder;
    throw new Refusal('not_found', 'That folder is not one of your projects. Start a session in it first.');
  }

  function offeredPreset({ state }: SandboxState): PolicyView['offeredPreset'] {
    if (settings.get().preset === 'unattended') return 'laptop';
    return state === 'on' && suitsUnattended(settings.get()) ? 'unattended' : null;
  }

  return {
    knownProject,
    async view(actor, wanted) {
      rights.require(actor, 'view');
      const all = knownTo(actor);
      const workspace = wanted === undefined ? (all[0] ?? null) : knownProject(actor, wanted);
      const sandbox = await sandboxState();
      const resolved = policies.ofProject(workspace);
      const { config } = resolved;
      const { allowed_domains, package_registries, allow_escape, escapes } = config.security.sandbox;
      const role = rights.roleOf(actor);
      const files: RuleFile[] = [
        ...resolved.files.map(({ scope, file, muted, value }) => ({
          scope,
          source: file,
          muted,
          rules: value ? rulesOf(value.permissions) : [],
        })),
        { scope: 'config', source: paths.configFile, muted: null, rules: rulesOf(config.permissions) },
        { scope: 'role', source: `the ${role.name} role`, muted: null, rules: rulesOf({ ...role, allow: [] }) },
      ];
      const written = files.flatMap(({ rules }) => rules.map(({ text }) => text));
      return {
        workspace,
        workspaces: all,
        preset: config.preset,
        offeredPreset: offeredPreset(sandbox),
        posture: postureOf(config, sandbox.state === 'on'),
        sandbox,
        domains: allowed_domains,
        registries: package_registries,
        escapes: allow_escape
          ? escapes.filter(({ project }) => resolve(project) === workspace).map(({ prefix }) => prefix)
          : null,
        files: files.filter(({ scope }) => workspace !== null || (scope !== 'local' && scope !== 'project')),
        findings: lintPolicy(resolved),
        suggestions: (workspace ? suggestions(workspace) : []).filter(({ rules }) =>
          rules.some((rule) => !written.includes(rule)),
        ),
      };
    },

    changeRules(actor, change) {
      const { scope, add } = change;
      const inProject = scope === 'local' || scope === 'project';
      if (inProject && !change.workspace) throw new Refusal('bad_input', 'Say which project the rule is for.');
      const workspace = inProject ? knownProject(actor, change.workspace ?? '') : null;
      // The rules for every project reach all folders, so a role that is bound to some may not change them.
      rights.require(actor, 'rules', workspace ?? '/');
      for (const rule of add) if (!isDeepStrictEqual(rule, change.remove)) requireUseful(rule);
      const file = policies.ofProject(workspace).files.find((candidate) => candidate.scope === scope)?.file;
      if (file) editRuleFile(file, (lists) => changed(lists, change));
      else settings.edit(...configEdits(settings.get().permissions, change));
      audit.record({ actor, action: 'rules.changed', detail: { ...change, file: file ?? paths.configFile } });
      bus.publish({ type: 'changed', topic: 'policy' });
      const linted = workspace ?? knownTo(actor)[0] ?? null;
      const finding = lintPolicy(policies.ofProject(linted)).find(
        ({ source, rule }) => source === (file ?? paths.configFile) && add.some(({ text }) => text === rule),
      );
      return { ok: true, warning: finding?.message };
    },

    changeSandbox(actor, { code, ...change }) {
      rights.require(actor, 'security');
      const { domain, allowed } = change;
      const { sandbox, otp } = settings.get().security;
      const edit = (key: string, index: number, value: unknown): Edit[] => {
        const path = ['security', 'sandbox', key];
        return allowed === index >= 0 ? [] : [allowed ? { append: path, value } : { removeFrom: path, index }];
      };
      const edits = domain ? edit('allowed_domains', sandbox.allowed_domains.indexOf(domain), domain) : [];
      if (change.escape) {
        const { prefix } = change.escape;
        const project = knownProject(actor, change.escape.workspace);
        if (allowed && whyTooBroad(`Bash(${prefix} *)`)) {
          throw new Refusal(
            'bad_input',
            `${prefix} would let any code leave the sandbox. Name the whole command, such as npm run dev.`,
          );
        }
        const index = sandbox.escapes.findIndex(
          (entry) => entry.prefix === prefix && resolve(entry.project) === project,
        );
        edits.push(...edit('escapes', index, { project, prefix }));
      }
      const saved: Saved = { ok: true, warning: (allowed && domain && whyHostIsBroad(domain)) || undefined };
      if (edits.length === 0) return saved;
      if (allowed && otp.enabled) codes.verify(actor, code);
      settings.edit(...edits);
      audit.record({ actor, action: 'sandbox.changed', detail: change });
      return saved;
    },

    async changePreset(actor, { preset, code }) {
      rights.require(actor, 'security');
      const offered = offeredPreset(await sandboxState());
      const { preset: before, security } = settings.get();
      if (preset === before) return;
      if (preset !== offered) {
        const how =
          'The app switches only between laptop and unattended, which needs a working sandbox and the supervised level.';
        throw new Refusal('conflict', `${how} Set preset in config.yaml instead.`);
      }
      if (preset === 'laptop') settings.edit({ set: ['preset'], value: preset });
      else {
        if (security.otp.enabled || security.estop.enabled) codes.verify(actor, code);
        switchToUnattended(settings);
      }
      audit.record({ actor, action: 'security.changed', detail: { preset } });
      bus.publish({ type: 'changed', topic: 'policy' });
    },
  };
}

/** Only new rules are held to this. Those in files load as they are, and lint reports them. */
function requireUseful({ list, text }: RuleChange['add'][number]): void {
  const useless = whyUseless(text, list);
  if (!useless) return;
  const meant = meantRules(text, list);
  const what = useless.kind === 'malformed' ? 'is not a rule' : 'would do nothing';
  const byHand = useless.kind === 'unknown_tool' && meant.length === 0 ? ' For a new tool, edit the file.' : '';
  throw new Refusal('bad_input', `${text} ${what}. ${useless.message}${didYouMean(meant)}${byHand}`, meant);
}

function indexOf(lists: Lists, { list, text }: NonNullable<RuleChange['remove']>): number {
  const index = lists[list].findIndex((entry) => ruleText(entry) === text);
  if (index < 0) throw new Refusal('conflict', `${text} is no longer there. Someone has changed the file meanwhile.`);
  return index;
}

/** An edited rule keeps its place, since a `!` cancels only the rules before it. */
function changed(lists: Lists, { remove, add }: RuleChange): Partial<Lists> {
  const next: Partial<Lists> = {};
  if (remove) {
    const successors = add.filter(({ list }) => list === remove.list).map(({ text }) => text);
    next[remove.list] = [...new Set(lists[remove.list].toSpliced(indexOf(lists, remove), 1, ...successors))];
  }
  for (const { list, text } of add) next[list] = withRules(next[list] ?? lists[list], [text]);
  return next;
}

/** As few edits as will do, so that the comments beside the other rules stay. */
function configEdits(lists: Lists, change: RuleChange): Edit[] {
  const next = changed(lists, change);
  return LISTS.flatMap((list): Edit[] => {
    const [before, after = before] = [lists[list], next[list]];
    const path = ['permissions', list];
    const index = change.remove?.list === list ? indexOf(lists, change.remove) : -1;
    const kept = before.filter((_, at) => at !== index);
    const ordered =
      after.some((entry) => ruleText(entry).includes('(!')) && kept.some((entry, at) => after[at] !== entry);
    if (ordered) return [{ set: path, value: after }];
    const added = after.filter((entry) => !kept.includes(entry)).map((value) => ({ append: path, value }));
    return [...(index < 0 ? [] : [{ removeFrom: path, index }]), ...added];
  });
}
