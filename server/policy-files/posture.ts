import type { Config } from '../config/schema.ts';
import type { PolicyView } from '../contract/policy.ts';

const sentence = (parts: (string | false)[]): string => {
  const text = new Intl.ListFormat('en-GB').format(parts.filter((part) => part !== false));
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
};

const GATED = new Map([
  ['shell', 'commands'],
  ['file_write', 'edits'],
  ['browser', 'the web'],
]);

/** What the settings mean for a new session, in plain words. */
export function postureOf(config: Config, sandboxed: boolean): PolicyView['posture'] {
  const posture = postureByPolicy(config, sandboxed);
  const { enabled, gated_actions } = config.security.otp;
  if (!enabled || gated_actions.length === 0) return posture;
  const gated = new Intl.ListFormat('en-GB').format(gated_actions.map((action) => GATED.get(action) ?? action));
  return {
    ...posture,
    runs: `${posture.runs} But nothing that needs a one-time code.`,
    asks: `A one-time code is needed for ${gated}, even where allowed. ${posture.asks}`,
  };
}

function postureByPolicy({ autonomy, security }: Config, sandboxed: boolean): PolicyView['posture'] {
  const { level, workspace_only, block_high_risk_commands, allowed_commands } = autonomy;
  const auto = autonomy.auto_allow_sandboxed && sandboxed;
  const escapes = security.sandbox.allow_escape;
  const always = ['forbidden paths and commands', 'what a deny rule names'];
  const outside = workspace_only && level !== 'full' && 'files outside the project';
  const blocksOutside = autonomy.block_outside_paths;
  const readable = [
    autonomy.read_toolchains && 'reading toolchains and dependencies',
    autonomy.readable_roots.length > 0 && `reading ${autonomy.readable_roots.join(', ')}`,
  ];
  if (level === 'read_only') {
    return {
      runs: sentence(['reading', 'searching', ...readable, 'fetches that an allow rule names']),
      asks: sentence(["Claude's questions and plans", !blocksOutside && outside, 'what an ask rule names']),
      blocked: sentence(['every edit and command', blocksOutside && outside, ...always]),
    };
  }
  const isGated = (action: string): boolean => security.otp.enabled && security.otp.gated_actions.includes(action);
  const supervised = level === 'supervised';
  return {
    runs: supervised
      ? sentence([
          'reading',
          !isGated('shell') && 'read-only commands',
          ...readable,
          auto && !isGated('file_write') && 'edits in the project',
          auto && !isGated('shell') && 'commands inside the sandbox',
          'what an allow rule names',
        ])
      : 'Everything that is not listed below.',
    asks: sentence([
      supervised && !auto && 'edits',
      supervised && !auto && 'other commands',
      supervised && 'the web',
      supervised && 'MCP tools',
      !blocksOutside && outside,
      autonomy.confirm_irreversible && 'what no snapshot can undo',
      !block_high_risk_commands && 'high-risk commands',
      sandboxed && escapes && 'leaving the sandbox',
      'writing .git or .claude',
      'what an ask rule names',
    ]),
    blocked: sentence([
      supervised && block_high_risk_commands && 'high-risk commands such as sudo',
      allowed_commands.length > 0 && `programs other than ${allowed_commands.join(', ')}`,
      blocksOutside && outside,
      sandboxed && !escapes && 'leaving the sandbox',
      ...always,
    ]),
  };
}
