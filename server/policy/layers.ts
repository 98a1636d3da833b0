import type { Decision } from '../contract/decision.ts';
import type { Level } from '../contract/rights.ts';
import { reachesOtherSession } from './action.ts';
import type { Context } from './context.ts';
import type { Facts } from './facts.ts';
import { type Span, within } from './paths.ts';
import { findPermission } from './rules/permit.ts';
import { findRestriction, type Hit, matchScript } from './rules/restrict.ts';
import type { Rule } from './rules/syntax.ts';
import { isSystemProgram } from './shell/command.ts';
import { runsAipager } from './shell/hazards.ts';
import type { Trespass, Trespasses } from './trespass.ts';

/** One call under judgement. */
export type Case = {
  facts: Facts;
  context: Context;
  paths: Trespasses;
  /** The session's level, capped by the role. */
  level: Level;
  denied: Hit | null;
  asked: Hit | null;
  allowed: Rule | null;
};

export type Ruling = Omit<Decision, 'risk' | 'rules' | 'rule'> & { rule?: Rule };
type Layer = (subject: Case) => Ruling | undefined;

const deny = (layer: string, reason: string, remedy: string, span?: Span, rule?: Rule): Ruling => ({
  verdict: 'deny',
  layer,
  reason,
  remedy,
  span,
  rule,
});
const ask = (layer: string, reason: string, span?: Span, rule?: Rule): Ruling => ({
  verdict: 'ask',
  layer,
  reason,
  span,
  rule,
});
const allow = (layer: string, reason: string, rule?: Rule): Ruling => ({ verdict: 'allow', layer, reason, rule });

function short(path: string, { policy: { home, workspace } }: Context): string {
  const name =
    path !== workspace && within(path, workspace)
      ? path.slice(workspace.length + 1)
      : within(path, home)
        ? `~${path.slice(home.length)}`
        : path;
  return name.length > 200 ? `${name.slice(0, 200)}…` : name;
}

/** The path, and where it leads if that is elsewhere. */
function named({ touch }: Trespass, context: Context): string {
  const path = short(touch.path, context);
  return touch.path === touch.real ? path : `${path} (a link to ${short(touch.real, context)})`;
}

const confined = ({ level, context }: Case): boolean => level !== 'full' && context.policy.autonomy.workspace_only;

/** Whether the sandbox will really hold this command. */
export function isSandboxed({ action, script, escapes }: Facts, { sandbox, policy }: Context): boolean {
  const ownShell = action.kind === 'command' && action.ownShell;
  return ownShell && sandbox !== 'off' && !escapes && script !== null && !matchScript(policy.unsandboxed, script);
}

const estop: Layer = ({ context }) =>
  context.estop
    ? deny('estop', 'The e-stop is engaged, so nothing runs.', 'Resume with `aipager estop resume`.')
    : undefined;

const ownFiles: Layer = ({ facts, paths, context }) => {
  const remedy = 'No setting lifts this. Do it yourself at the machine.';
  const command = facts.script?.commands.find(runsAipager);
  if (command) return deny('aipager', 'A session may not run or stop aipager.', remedy, command.span);
  if (!paths.own) return undefined;
  return deny('aipager', `${named(paths.own, context)} reaches aipager's own files.`, remedy, paths.own.touch.span);
};

const role: Layer = ({ facts, context }) => {
  const { name, capabilities } = context.role;
  if (!capabilities.includes('message')) {
    return deny('role', `The ${name} role may not set Claude to work.`, 'An owner or admin can give a higher role.');
  }
  if (reachesOtherSession(facts.call) && !capabilities.includes('terminal')) {
    return deny('role', `The ${name} role may not give work to another session.`, 'Send it the message yourself.');
  }
  // An escape goes on to a request, which only someone with more rights can approve.
  if (facts.script && !facts.escapes && !capabilities.includes('unsandboxed_shell') && !isSandboxed(facts, context)) {
    return deny(
      'role',
      `The ${name} role may run commands only inside a working sandbox.`,
      '`aipager doctor` shows how to get the sandbox working.',
    );
  }
  const excluded =
    !context.typedAtDesk &&
    context.policy.autonomy.non_cli_excluded_tools.length > 0 &&
    findRestriction(context.policy.excludedTools, 'deny', facts);
  if (!excluded) return undefined;
  const remedy = 'Ask at the desk, or take it out of autonomy.non_cli_excluded_tools.';
  return deny(
    'excluded_tool',
    `${facts.call.tool} is only for turns typed at the desk.`,
    remedy,
    excluded.span,
    excluded.rule,
  );
};

const denyRule: Layer = ({ denied, context }) => {
  if (!denied) return undefined;
  const { rule, span } = denied;
  return deny(
    'deny_rule',
    `The rule ${rule.text} denies it.`,
    `Remove or narrow the rule in ${short(rule.source, context)}.`,
    span,
    rule,
  );
};

const forbiddenCommand: Layer = ({ facts: { hazard, script }, context: { policy } }) => {
  if (!script) return undefined;
  if (hazard.risk === 'forbidden') {
    return deny(
      'forbidden_command',
      `It is forbidden at every level: ${hazard.why}.`,
      'No setting lifts this. Do it yourself at the machine.',
      hazard.span,
    );
  }
  const listed = matchScript(policy.forbiddenCommands, script);
  if (listed) {
    const entry = listed.rule.content?.replace(/ \*$/, '');
    return deny(
      'forbidden_command',
      `${entry} is a forbidden command.`,
      'Take it out of autonomy.forbidden_commands.',
      listed.span,
    );
  }
  const only = policy.autonomy.allowed_commands;
  if (only.length === 0 || only.includes('*')) return undefined;
  const remedy = 'Add the program to autonomy.allowed_commands.';
  const stranger = script.commands.find(
    (command) =>
      !only.includes(command.words[0]?.value ?? '') && !(only.includes(command.name) && isSystemProgram(command)),
  );
  if (stranger)
    return deny(
      'allowed_commands',
      `${stranger.words[0]?.value.slice(0, 200)} is not among the allowed commands.`,
      remedy,
      stranger.span,
    );
  const { unresolved } = script;
  return unresolved
    ? deny('allowed_commands', `Only listed programs may run, and ${unresolved.why}.`, remedy, unresolved.span)
    : undefined;
};

const forbiddenPath: Layer = (subject) => {
  const { paths, context } = subject;
  if (paths.forbidden) {
    const { area, touch } = paths.forbidden;
    const entry = short(area?.path ?? '', context);
    const path = named(paths.forbidden, context);
    const reason = path === entry ? `${path} is a forbidden path.` : `${path} reaches the forbidden path ${entry}.`;
    return deny(
      'forbidden_path',
      reason,
      'Add a path below it to autonomy.allowed_roots, or take it out of autonomy.forbidden_paths.',
      touch.span,
    );
  }
  if (!paths.outside || !confined(subject)) return undefined;
  const remedy = 'Add its folder to autonomy.allowed_roots, or switch autonomy.workspace_only off.';
  return deny(
    'workspace',
    `${named(paths.outside, context)} is outside the workspace.`,
    remedy,
    paths.outside.touch.span,
  );
};

/** Plan mode keeps its plan in a file, which changes nothing of the user's. */
function writesPlan({ facts: { action, touches }, context }: Case): boolean {
  return (
    context.planning &&
    action.kind === 'edit' &&
    touches.every(
      ({ real }) =>
        /\/plans\/[^/]+\.md$/.test(real) &&
        context.policy.bounds.areas.some(({ zone, path }) => zone === 'scratch' && within(real, path)),
    )
  );
}

const readOnly: Layer = (subject) => {
  const { kind } = subject.facts.action;
  if (subject.level !== 'read_only' || writesPlan(subject)) return undefined;
  const remedy = "Raise the session's autonomy to supervised.";
  if (kind === 'fetch' && !subject.allowed)
    return deny(
      'read_only',
      'A read-only session fetches only what an allow rule names.',
      'Add an allow rule for the domain.',
    );
  if (kind === 'command')
    return deny('read_only', 'A read-only session runs no commands; Read, Grep and Glob work.', remedy);
  return kind === 'edit' || kind === 'unknown'
    ? deny('read_only', 'A read-only session changes nothing.', remedy)
    : undefined;
};

const highRisk: Layer = ({ facts: { hazard }, level, context }) => {
  if (hazard.risk !== 'high' || level === 'full' || !context.policy.autonomy.block_high_risk_commands) return undefined;
  return deny(
    'high_risk',
    `It is high risk: ${hazard.why}.`,
    'To be asked instead, set autonomy.block_high_risk_commands to false.',
    hazard.span,
  );
};

function rememberedEscape({ facts, context: { policy, role } }: Case): Rule | null {
  return facts.escapes && role.capabilities.includes('unsandboxed_shell')
    ? findPermission(policy.escapes, facts, policy.roots)
    : null;
}

/** These come before the other reasons to ask, because they decide who may answer. */
const protectedAction: Layer = (subject) => {
  const { facts, paths, context } = subject;
  if (facts.escapes && !context.policy.allowEscape) {
    return deny('sandbox_escape', 'Commands may not leave the sandbox.', 'Set security.sandbox.allow_escape to true.');
  }
  if (facts.escapes && !rememberedEscape(subject)) {
    return { ...ask('sandbox_escape', 'It would run outside the sandbox, with all your access.'), protected: 'escape' };
  }
  if (!paths.steering) return undefined;
  const reason = `It writes ${named(paths.steering, context)}, which can make git, Claude Code or the editor run code.`;
  return { ...ask('protected_path', reason, paths.steering.touch.span), protected: 'path' };
};

const mustAsk: Layer = (subject) => {
  const { facts, paths, context, asked } = subject;
  const { hazard, script, action } = facts;
  const { autonomy, unreadable } = context.policy;
  if (asked) return ask('ask_rule', `The rule ${asked.rule.text} asks first.`, asked.span, asked.rule);
  if (hazard.risk === 'high' && !autonomy.block_high_risk_commands)
    return ask('high_risk', `It is high risk: ${hazard.why}.`, hazard.span);
  if (script?.unresolved)
    return ask('unresolved', `What would run is unclear: ${script.unresolved.why}.`, script.unresolved.span);
  if (paths.perhapsOutside && confined(subject)) {
    return ask(
      'workspace',
      `It may use ${named(paths.perhapsOutside, context)}, outside the workspace.`,
      paths.perhapsOutside.touch.span,
    );
  }
  if (paths.sweep) {
    return ask(
      'forbidden_path',
      `It would also read the forbidden ${short(paths.sweep.area?.path ?? '', context)}.`,
      paths.sweep.touch.span,
    );
  }
  if (action.kind === 'question') return ask('question', 'Claude has a question.');
  if (action.kind === 'plan') return ask('question', 'Claude has a plan for you to approve.');
  if (script && context.stale)
    return ask('stale', 'The sandbox settings were tightened; commands ask until the session restarts.');
  if (unreadable && hazard.risk !== 'low')
    return ask('broken_settings', `The rules in ${short(unreadable, context)} cannot be read, so it asks.`);
  return undefined;
};

const allowRule: Layer = (subject) => {
  const remembered = rememberedEscape(subject);
  if (remembered) return allow('allow_rule', 'An owner lets this command leave the sandbox here.', remembered);
  return subject.allowed
    ? allow('allow_rule', `The rule ${subject.allowed.text} allows it.`, subject.allowed)
    : undefined;
};

const autonomy: Layer = (subject) => {
  const { facts, paths, context, level } = subject;
  if (level === 'full') return allow('full', 'The session has full autonomy.');
  if (facts.hazard.risk === 'low') return allow('low_risk', `It is low risk: ${facts.hazard.why}.`);
  if (writesPlan(subject)) return allow('low_risk', 'It is low risk: it writes down the plan.');
  if (!context.autoAllow || context.sandbox === 'off' || paths.writesElsewhere) return undefined;
  if (facts.action.kind === 'edit') return allow('auto_allow', 'Edits in the workspace run unasked in this session.');
  return isSandboxed(facts, context) ? allow('auto_allow', 'It runs inside the sandbox.') : undefined;
};

/** In the order of the table in `docs/policy.md`. The first that rules wins. */
export const LAYERS: Layer[] = [
  estop,
  ownFiles,
  role,
  denyRule,
  forbiddenCommand,
  forbiddenPath,
  readOnly,
  highRisk,
  protectedAction,
  mustAsk,
  allowRule,
  autonomy,
];

export function byDefault({ facts: { hazard } }: Case): Ruling {
  return ask('default', `No rule allows it, and ${hazard.why}.`, hazard.span);
}
