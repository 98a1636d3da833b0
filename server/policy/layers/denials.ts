import { reachesOtherSession } from '../action.ts';
import { findRestriction, matchScript } from '../rules/restrict.ts';
import { isSystemProgram } from '../shell/command.ts';
import { runsAipager } from '../shell/hazards.ts';
import { confined, deny, isSandboxed, type Layer, named, short, writesPlan } from './ruling.ts';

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
  const asksToLeave = facts.escapes && context.sandbox !== 'off';
  if (facts.script && !asksToLeave && !capabilities.includes('unsandboxed_shell') && !isSandboxed(facts, context)) {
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

/** Rows 1 to 7 of the table in `docs/policy.md`, which no tap and no allow rule lifts. */
export const DENIALS: Layer[] = [estop, ownFiles, role, denyRule, forbiddenCommand, forbiddenPath, readOnly, highRisk];
