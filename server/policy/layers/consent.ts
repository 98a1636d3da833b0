import { findPermission } from '../rules/permit.ts';
import type { Rule } from '../rules/syntax.ts';
import {
  allow,
  ask,
  type Case,
  confined,
  deny,
  isSandboxed,
  type Layer,
  named,
  type Ruling,
  short,
  writesPlan,
} from './ruling.ts';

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

/** Rows 8 to 10 of the table in `docs/policy.md`: what asks, and what runs unasked. */
export const CONSENT: Layer[] = [protectedAction, mustAsk, allowRule, autonomy];

export function byDefault({ facts: { hazard } }: Case): Ruling {
  return ask('default', `No rule allows it, and ${hazard.why}.`, hazard.span);
}
