import * as z from 'zod';
import { Decision, SandboxState, ToolInput } from './decision.ts';
import { LIMITS } from './limits.ts';
import { Done, type Route } from './route.ts';

export const ListName = z.enum(['deny', 'ask', 'allow']);
export type ListName = z.infer<typeof ListName>;

/** The files whose rules can be edited: aipager's config.yaml, and Claude Code's own. */
export const RuleScope = z.enum(['local', 'project', 'user', 'config']);
export type RuleScope = z.infer<typeof RuleScope>;

export const Finding = z.object({
  kind: z.enum([
    'unreadable',
    'malformed',
    'unknown_tool',
    'shadowed',
    'ignored',
    'leading_slash',
    'word_boundary',
    'runner',
    'url_filter',
    'bare_bash',
    'broad_host',
  ]),
  /** The file. */
  source: z.string(),
  rule: z.string().optional(),
  message: z.string(),
  /** For a rule that matches nothing: the rules that it was probably meant as. */
  meant: z.array(z.string()).optional(),
});
export type Finding = z.infer<typeof Finding>;

export const RuleFile = z.object({
  /** `managed`, `inherited` and `role` cannot be edited here. */
  scope: z.enum([...RuleScope.options, 'managed', 'inherited', 'role']),
  source: z.string(),
  /** Why its allow rules do not count. */
  muted: z.string().nullable(),
  rules: z.array(z.object({ list: ListName, text: z.string() })),
});
export type RuleFile = z.infer<typeof RuleFile>;

export const Suggestion = z.object({ rules: z.array(z.string()), count: z.number() });
export type Suggestion = z.infer<typeof Suggestion>;

export const PresetChange = z.object({
  preset: z.enum(['unattended', 'laptop']),
  /** Needed for `unattended` when one-time codes are on. */
  code: z.string().max(20).optional(),
});
export type PresetChange = z.infer<typeof PresetChange>;

export const PolicyView = z.object({
  /** Null when the person has no project yet; only the rules for every project are shown then. */
  workspace: z.string().nullable(),
  workspaces: z.array(z.string()),
  preset: z.string(),
  /** The preset that an owner can switch to in one tap. */
  offeredPreset: PresetChange.shape.preset.nullable(),
  /** What runs, what asks and what is blocked in a new session, in plain words. */
  posture: z.object({ runs: z.string(), asks: z.string(), blocked: z.string() }),
  sandbox: SandboxState,
  domains: z.array(z.string()),
  registries: z.boolean(),
  /** Command prefixes that may leave the sandbox in this workspace; null when nothing may. */
  escapes: z.array(z.string()).nullable(),
  files: z.array(RuleFile),
  findings: z.array(Finding),
  suggestions: z.array(Suggestion),
});
export type PolicyView = z.infer<typeof PolicyView>;

const RuleText = z.string().max(LIMITS.ruleChars);
const InList = z.object({ list: ListName, text: RuleText });
const Workspace = z.string().min(1);

/** With both `remove` and `add`, one rule takes the place of the other. */
export const RuleChange = z.object({
  workspace: Workspace.optional(),
  scope: RuleScope,
  remove: InList.optional(),
  add: z.array(InList).max(20).default([]),
});
export type RuleChange = z.infer<typeof RuleChange>;

export const Trial = z.object({ workspace: Workspace, tool: z.string().min(1).max(200), input: ToolInput });

export const TrialVerdict = Decision.extend({
  /** Whoever allows it must give a one-time code. */
  needsCode: z.boolean(),
  /** For an allow: why Claude Code may ask about it all the same. */
  caveat: z.string().optional(),
});
export type TrialVerdict = z.infer<typeof TrialVerdict>;

export const SandboxChange = z.object({
  /** Needed when one-time codes are on. */
  code: z.string().max(20).optional(),
  domain: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^(?:\*\.)?[a-z0-9][a-z0-9.-]{0,252}(?::\d{1,5})?$/, 'Give a host, such as example.com or *.example.com.')
    .optional(),
  escape: z.object({ workspace: Workspace, prefix: RuleText.trim().min(1, 'Give the start of a command.') }).optional(),
  allowed: z.boolean(),
});
export type SandboxChange = z.infer<typeof SandboxChange>;

/** `warning`: it was saved, but may not do what it seems to. */
const Saved = Done.extend({ warning: z.string().optional() });
export type Saved = z.infer<typeof Saved>;

export const policyRoutes = {
  'GET /api/policy': { query: z.object({ workspace: Workspace.optional() }), reply: PolicyView },
  'POST /api/policy/rules': { body: RuleChange, reply: Saved },
  /** The verdict that a new session of this person would get. Nothing runs. */
  'POST /api/policy/check': { body: Trial, reply: TrialVerdict },
  /** Allows, or stops allowing, a host or a remembered escape. */
  'POST /api/policy/sandbox': { body: SandboxChange, reply: Saved },
  /** Switches to the preset that is on offer. */
  'POST /api/policy/preset': { body: PresetChange, reply: Done },
} satisfies Record<string, Route>;
