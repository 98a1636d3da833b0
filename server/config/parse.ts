import { closest } from 'fastest-levenshtein';
import { isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseDocument } from 'yaml';
import * as z from 'zod';
import { messageOf, Refusal } from '../contract/errors.ts';
import { BUILT_IN_ROLES, Config, GATED_ACTIONS, PRESETS } from './schema.ts';
import { isRecord, shapeOf, tidy } from './tidy.ts';

type Fault = { path: PropertyKey[]; message: string };

export const CONFIG_SHAPE = z.toJSONSchema(Config, { io: 'input' });

/** Reads the text of config.yaml. A refusal names the file, the line and the nearest valid spelling. */
export function parseConfig(text: string, file: string): Config {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const refuse = (offset: number, message: string): Refusal =>
    new Refusal('bad_input', `${file}, line ${lineCounter.linePos(offset).line}: ${message}`);

  const [syntax] = document.errors;
  if (syntax) throw refuse(syntax.pos[0], `${syntax.message}. Correct the YAML there.`);
  let typed: unknown;
  try {
    typed = tidy(document.toJS() ?? {}, CONFIG_SHAPE);
  } catch (error) {
    throw refuse(0, `${messageOf(error)}. Put quotes around a value that starts with * or &.`);
  }

  const preset = Config.shape.preset.safeParse(isRecord(typed) ? typed.preset : undefined).data ?? 'laptop';
  const result = Config.safeParse(overlay(PRESETS[preset], typed), { reportInput: true });
  const [fault] = result.success ? crossCheck(result.data) : result.error.issues.map(explain);
  if (result.success && !fault) return result.data;
  throw refuse(offsetOf(document.contents, fault?.path ?? []), fault?.message ?? 'the settings are not valid.');
}

function overlay(under: unknown, over: unknown): unknown {
  if (!isRecord(under) || !isRecord(over)) return over;
  return {
    ...under,
    ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, overlay(under[key], value)])),
  };
}

function unknown(what: string, typed: string, valid: readonly string[]): string {
  return `unknown ${what} "${typed}". Did you mean "${closest(typed.toLowerCase(), valid)}"?`;
}

function explain(issue: z.core.$ZodIssue): Fault {
  const { path } = issue;
  const name = path.filter((key) => typeof key === 'string').join('.') || 'the file';
  if (issue.code === 'unrecognized_keys') {
    const [key = ''] = issue.keys;
    const valid = Object.keys(path.reduce(shapeOf, CONFIG_SHAPE)?.properties ?? {});
    return { path: [...path, key], message: unknown('setting', key, valid) };
  }
  if (issue.code === 'invalid_value' && name === 'version') {
    return {
      path,
      message: `format version ${String(issue.input)} is not known to this aipager. Update it, or write "version: 1".`,
    };
  }
  if (issue.code === 'invalid_value')
    return { path, message: unknown(name, String(issue.input), issue.values.map(String)) };
  if (issue.code === 'invalid_type' && issue.input === undefined)
    return { path, message: `${name} is missing. Add it.` };
  return { path, message: `${name}: ${issue.message.replace(/^Invalid input: /, '')}. Correct that value.` };
}

/** What the schema cannot see, because it spans settings. */
function* crossCheck(config: Config): Generator<Fault> {
  const roles = [...BUILT_IN_ROLES, ...Object.keys(config.roles)];
  const members = config.telegram.allowed_users;
  for (const [index, { id, role }] of members.entries()) {
    const path = ['telegram', 'allowed_users', index];
    if (!roles.includes(role)) yield { path: [...path, 'role'], message: unknown('role', role, roles) };
    if (members.findIndex((other) => other.id === id) < index)
      yield { path, message: `user ${id} is listed twice. Keep one entry.` };
  }
  const { otp } = config.security;
  otp.gated_actions = otp.gated_actions.map(
    (action) => GATED_ACTIONS.find((known) => known === action.toLowerCase()) ?? action,
  );
  for (const [index, action] of otp.gated_actions.entries()) {
    if (GATED_ACTIONS.some((known) => known === action) || isGatedRule(action)) continue;
    yield {
      path: ['security', 'otp', 'gated_actions', index],
      message: unknown('gated action', action, [...GATED_ACTIONS, ...GATED_TOOLS]),
    };
  }
  const { version, sha256 } = config.miniapp.cloudflared;
  if (version && !sha256) {
    yield {
      path: ['miniapp', 'cloudflared', 'version'],
      message: "another cloudflared version needs its download's sha256. Add it.",
    };
  }
}

const GATED_TOOLS = [
  'Bash',
  'Read',
  'Edit',
  'Write',
  'NotebookEdit',
  'Grep',
  'Glob',
  'WebFetch',
  'WebSearch',
  'Agent',
  'Task',
  'Skill',
  'Monitor',
  'Workflow',
  'CronCreate',
  'ScheduleWakeup',
  'SendMessage',
  'EnterWorktree',
];

/** A misspelt tool name would gate nothing, so only known tools and MCP names pass. */
function isGatedRule(action: string): boolean {
  const tool = /^([\w*-]+)(\(.+\))?$/s.exec(action)?.[1] ?? '';
  return GATED_TOOLS.includes(tool) || tool.startsWith('mcp__');
}

/** Where the deepest existing step of a path stands in the text. */
function offsetOf(node: Node | null, path: PropertyKey[]): number {
  const [step, ...rest] = path;
  const here = node?.range?.[0] ?? 0;
  if (step === undefined) return here;
  if (isSeq(node)) {
    const item = node.items[Number(step)];
    return isNode(item) ? offsetOf(item, rest) : here;
  }
  const pair = isMap(node)
    ? node.items.findLast(({ key }) => isScalar(key) && String(key.value).toLowerCase() === String(step).toLowerCase())
    : undefined;
  if (!pair || !isNode(pair.key)) return here;
  return rest.length > 0 && isNode(pair.value) ? offsetOf(pair.value, rest) : offsetOf(pair.key, []);
}
