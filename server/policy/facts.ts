import { posix } from 'node:path';
import type { ToolCall } from '../contract/decision.ts';
import { LIMITS } from '../contract/limits.ts';
import { type Action, actionOf } from './action.ts';
import type { Context } from './context.ts';
import { TooLarge } from './limits.ts';
import { absolute, locate, ROOT, type Touch, withHome, within } from './paths.ts';
import type { Hazard, Script } from './shell/script.ts';
import { readScript } from './shell/walk.ts';

/** What a call would do. Every layer reads this, and none looks at the call's text again. */
export type Facts = {
  call: ToolCall;
  action: Action;
  /** The folder that it starts in. */
  cwd: string;
  script: Script | null;
  touches: Touch[];
  /** The host that a fetch goes to. */
  host: string | null;
  hazard: Hazard;
  /** It asks to run outside the sandbox. */
  escapes: boolean;
};

const HAZARDS: Record<Exclude<Action['kind'], 'command'>, Hazard> = {
  read: { risk: 'low', why: 'it only reads' },
  search: { risk: 'low', why: 'it only reads' },
  bookkeeping: { risk: 'low', why: "it is Claude Code's own bookkeeping" },
  agent: { risk: 'low', why: "a subagent's own calls are checked one by one" },
  question: { risk: 'low', why: 'it only asks' },
  plan: { risk: 'low', why: 'it only asks' },
  edit: { risk: 'medium', why: 'it changes a file' },
  fetch: { risk: 'medium', why: 'it reaches the web' },
  unknown: { risk: 'medium', why: 'aipager does not know what this tool does' },
};

export function gatherFacts(call: ToolCall, context: Pick<Context, 'policy' | 'fs' | 'cwd' | 'sandbox'>): Facts {
  const action = actionOf(call);
  if (action.kind !== 'command') {
    const url = action.kind === 'fetch' && URL.canParse(action.url ?? '') ? new URL(action.url ?? '') : null;
    const host = url?.hostname.replace(/\.+$/, '') ?? null;
    return {
      call,
      action,
      cwd: context.cwd.path,
      script: null,
      touches: touchesOf(call, action, context),
      host,
      hazard: HAZARDS[action.kind],
      escapes: false,
    };
  }
  const { policy, fs, cwd, sandbox } = context;
  const escapes = Boolean(call.input.dangerouslyDisableSandbox) && call.input.dangerouslyDisableSandbox !== 'false';
  const temp = sandbox === 'off' || escapes ? null : policy.temp;
  const script = readScript(action.command, cwd, { fs, home: policy.home, workspace: policy.workspace, temp });
  const foreign = script.hazard.risk === 'low' && (!action.ownShell || script.commands.length === 0);
  return {
    call,
    action,
    cwd: context.cwd.path,
    script,
    touches: script.touches,
    host: null,
    hazard: foreign ? HAZARDS.unknown : script.hazard,
    escapes,
  };
}

function touchesOf(
  call: ToolCall,
  action: Action,
  { policy, fs, cwd }: Pick<Context, 'policy' | 'fs' | 'cwd'>,
): Touch[] {
  function use(name: string, access: Touch['access'], deep = false): Touch[] {
    if (name.length > LIMITS.pathChars) throw new TooLarge('pathChars');
    const typed = withHome(name.trim(), policy.home);
    const tidy = absolute(typed, cwd.path);
    const short = within(tidy, cwd.path) && cwd.path !== '/' ? `.${tidy.slice(cwd.path.length)}` : tidy;
    // Claude Code takes `..` off the text first, where the kernel would follow a link. Both readings must pass.
    const readings = typed.includes('..') ? [locate(tidy, ROOT, fs), locate(typed, cwd, fs)] : [locate(short, cwd, fs)];
    return readings.map(({ path, real, found }) => ({ path, real, found, access, deep, sure: true, redirect: false }));
  }
  switch (action.kind) {
    case 'read':
      return use(action.path, 'read');
    case 'edit':
      return use(action.path, 'write');
    case 'search': {
      if (action.contents) return use(action.path, 'read', true);
      if (action.pattern.length > LIMITS.pathChars) throw new TooLarge('pathChars');
      const fixed = action.pattern.replace(/[^/]*[*?[{].*$/s, '');
      const start = /^[/~]/.test(fixed) ? fixed : posix.join(action.path, fixed);
      return [...use(start, 'list'), ...use(action.path, 'list')];
    }
    case 'fetch':
      return action.url?.startsWith('file://') ? use(action.url.slice('file://'.length), 'read') : [];
    case 'unknown':
      // A durable schedule is run by whichever session in the folder finds it, with that session's rights.
      if (call.tool === 'CronCreate' && call.input.durable)
        return use(`${policy.workspace}/.claude/scheduled_tasks.json`, 'write');
      return Object.entries(call.input).flatMap(([key, value]) =>
        /path|file|dir|folder|source|destination/i.test(key)
          ? [value].flat().flatMap((name) => (typeof name === 'string' && name !== '' ? use(name, 'mention') : []))
          : [],
      );
    default:
      return [];
  }
}
