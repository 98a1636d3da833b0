import { isIP } from 'node:net';
import { closest } from 'fastest-levenshtein';
import * as z from 'zod';
import { isRecord, mappingOf, memberSchema } from './coerce.ts';
import { BUILT_IN_ROLES, Config, GATED_ACTIONS } from './schema.ts';

/** A wrong setting: where it is, and what to tell the person. */
export type ConfigError = { path: PropertyKey[]; message: string };

export const CONFIG_JSON_SCHEMA = z.toJSONSchema(Config, { io: 'input' });

const EXPECTED: Record<string, string> = {
  array: 'a list, such as [a, b]',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number, such as 15 or 0.5',
  object: 'keys with values, such as { key: value }',
  record: 'keys with values, such as { key: value }',
  string: 'text. Put quotes around text that holds ": "',
};

function unknown(what: string, typed: string, valid: readonly string[]): string {
  return `unknown ${what} "${typed}". Did you mean "${closest(typed.normalize('NFKC').toLowerCase(), valid)}"?`;
}

export function explainIssue(issue: z.core.$ZodIssue): ConfigError {
  const { path, input } = issue;
  const name = path.filter((key) => typeof key === 'string').join('.') || 'the file';
  const invalid = (message: string): ConfigError => ({ path, message });
  switch (issue.code) {
    case 'unrecognized_keys': {
      const [key = ''] = issue.keys;
      const valid = Object.keys(mappingOf(path.reduce(memberSchema, CONFIG_JSON_SCHEMA))?.properties ?? {});
      return { path: [...path, key], message: unknown('setting', key, valid) };
    }
    case 'invalid_union': {
      const [inner] = issue.errors.at(isRecord(input) ? -1 : 0) ?? [];
      return inner ? explainIssue({ ...inner, path: [...path, ...inner.path] }) : invalid(`${name} is not valid.`);
    }
    case 'invalid_value':
      if (name !== 'version') return invalid(unknown(name, String(input), issue.values.map(String)));
      return invalid(`format version ${String(input)} is not known to this aipager. Update it, or write "version: 1".`);
    case 'invalid_type':
      if (input === undefined) return invalid(`${name} is missing. Add it.`);
      if (name === 'telegram.allowed_users') return invalid(`${name} must be a list of { id: 1001, role: owner }.`);
      if (path.at(-1) === 'id') return invalid(`${name} must be the numeric Telegram id, not a name.`);
      return invalid(`${name} must be ${EXPECTED[issue.expected] ?? issue.expected}.`);
    default:
      return invalid(`${name}: ${issue.message.replace(/^Invalid input: /, '')}. Correct that value.`);
  }
}

/** The errors that the schema cannot find, because they involve several settings or more than a type. */
export function* crossCheck(config: Config): Generator<ConfigError> {
  const roles = [...BUILT_IN_ROLES, ...Object.keys(config.roles)];
  const members = config.telegram.allowed_users;
  for (const [index, { id, role }] of members.entries()) {
    const path = ['telegram', 'allowed_users', index];
    if (!roles.includes(role)) yield { path: [...path, 'role'], message: unknown('role', role, roles) };
    if (members.findIndex((other) => other.id === id) < index)
      yield { path, message: `user ${id} is listed twice. Keep one entry.` };
  }
  if (!roles.includes(config.hub.max_role))
    yield { path: ['hub', 'max_role'], message: unknown('role', config.hub.max_role, roles) };
  for (const [index, { name }] of config.machines.entries()) {
    if (config.machines.findIndex((other) => other.name === name) < index)
      yield { path: ['machines', index], message: `machine ${name} is listed twice. Keep one entry.` };
  }
  const { otp } = config.security;
  otp.gated_actions = otp.gated_actions.map(
    (action) => GATED_ACTIONS.find((known) => known === action.toLowerCase()) ?? action,
  );
  for (const [index, action] of otp.gated_actions.entries()) {
    if (GATED_ACTIONS.some((known) => known === action) || isGatedRule(action)) continue;
    const message = unknown('gated action', action, [...GATED_ACTIONS, ...GATED_TOOLS]);
    yield { path: ['security', 'otp', 'gated_actions', index], message };
  }
  for (const [index, entry] of config.miniapp.allowed_ips.entries()) {
    const message = `"${entry}" is not an address or a range, such as 203.0.113.7 or 100.64.0.0/10.`;
    if (!isAddressOrRange(entry)) yield { path: ['miniapp', 'allowed_ips', index], message };
  }
  const { version, sha256 } = config.miniapp.cloudflared;
  if (version && !sha256) {
    const message = "another cloudflared version needs its download's sha256. Add it.";
    yield { path: ['miniapp', 'cloudflared', 'version'], message };
  }
}

const GATED_TOOLS = `Bash Read Edit Write NotebookEdit Grep Glob WebFetch WebSearch Agent Task Skill Monitor Workflow
  CronCreate ScheduleWakeup SendMessage EnterWorktree`.split(/\s+/);

/** A misspelt tool name would gate nothing, so only known tools and MCP names pass. */
function isGatedRule(action: string): boolean {
  const tool = /^([\w*-]+)(\(.+\))?$/s.exec(action)?.[1] ?? '';
  return GATED_TOOLS.includes(tool) || tool.startsWith('mcp__');
}

function isAddressOrRange(entry: string): boolean {
  const [, address = '', bits = '0'] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(entry) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}
