import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { realPath } from '../server/config/paths.ts';
import { type Decision, ToolInput } from '../server/contract/decision.ts';
import { messageOf, orNull } from '../server/contract/errors.ts';
import type { TrialVerdict } from '../server/contract/policy.ts';
import { inputFor } from '../server/contract/trial-input.ts';
import { readEstop } from '../server/guards/estop-file.ts';
import { denyOnError } from '../server/policy/decide.ts';
import { nearestTool, TOOL_NAMES } from '../server/policy/rules/tool-names.ts';
import type { ResolvedPolicy } from '../server/policy-files/policies.ts';
import { parseArguments } from './arguments.ts';
import { type LocalPolicy, openLocalPolicy } from './local-policy.ts';
import { show, table, UsageError } from './output.ts';

const Line = z.object({
  tool_name: z.string().min(1),
  tool_input: ToolInput,
  cwd: z.string().min(1).default('.'),
  role: z.string().toLowerCase().nullish(),
  /** False judges it as a turn sent from the phone. */
  desk: z.boolean().default(true),
});
type Line = z.infer<typeof Line>;

export type CheckOptions = { json?: boolean; tool: string; role?: string; cwd: string; phone?: boolean };

/** `warnings`: why a real session may get another verdict. */
type Answer = TrialVerdict & { warnings?: string[] };

/** What makes a line about something other than what was meant. */
function mistakesIn({ tool_name: tool, cwd }: Line): string[] {
  const meant = !TOOL_NAMES.includes(tool) && nearestTool(tool);
  const isFolder = orNull(() => fs.statSync(cwd).isDirectory());
  return [
    ...(meant ? [`No known tool is named ${tool}. Did you mean ${meant}?`] : []),
    ...(isFolder ? [] : [`There is no folder ${path.resolve(cwd)}.`]),
  ];
}

/** What this process cannot know, though the line may be as it was meant. */
function doubtsAbout({ tool_name: tool }: Line, { files }: ResolvedPolicy): string[] {
  const isNew = !TOOL_NAMES.includes(tool) && !/^mcp__./.test(tool) && !nearestTool(tool);
  const unreadable = files.flatMap(({ file, value, problem }) => {
    const effect = value
      ? 'Its last good rules were used.'
      : 'Its rules were left out, but a running aipager keeps the last good ones, which may deny this.';
    return problem ? `${file} cannot be read: ${problem}. ${effect}` : [];
  });
  return [...(isNew ? [`No known tool is named ${tool}, so it was judged as an unknown one.`] : []), ...unreadable];
}

async function decideLine({ paths, rights, policies, tryCall }: LocalPolicy, line: Line): Promise<Answer> {
  const role = rights.roles().get(line.role ?? 'owner');
  if (!role)
    throw new UsageError(`There is no role ${line.role}. Use one of ${[...rights.roles().keys()].join(', ')}.`);
  const turn = { role, typedAtDesk: line.desk, estop: readEstop(paths).engaged };
  const project = realPath(path.resolve(line.cwd));
  const verdict = await tryCall({ tool: line.tool_name, input: line.tool_input }, project, turn);
  const warnings = [...mistakesIn(line), ...doubtsAbout(line, policies.ofProject(project))];
  return warnings.length > 0 ? { ...verdict, warnings } : verdict;
}

export async function checkOne(subject: string, { tool, role, cwd, phone, json }: CheckOptions): Promise<void> {
  const line = parseArguments(Line, { tool_name: tool, tool_input: inputFor(tool, subject), cwd, role, desk: !phone });
  // A script that reads JSON always gets a verdict, with the mistakes among its warnings.
  const [mistake] = json ? [] : mistakesIn(line);
  if (mistake) throw new UsageError(mistake);
  const decision = await decideLine(openLocalPolicy(), line);
  const { verdict, reason, layer, risk, rule, remedy, needsCode, caveat, warnings = [] } = decision;
  const rows = [
    ['  Layer', layer],
    ['  Risk', risk],
    ...(needsCode ? [['  Code', 'Allowing it takes a one-time code.']] : []),
    ...(layer === 'run_alone' ? [['  In a session', 'Nobody is asked: Claude is told to split the line.']] : []),
    ...(caveat ? [['  In a session', caveat]] : []),
    ...(rule ? [['  Rule', `${rule.text} in ${rule.source}`]] : []),
    ...(remedy ? [['  To change it', remedy]] : []),
    ...warnings.map((warning) => ['  Warning', warning]),
  ];
  show({ json }, decision, () => [`${verdict}: ${reason}`, ...table(rows)]);
}

/** Answers each line as it arrives. A line that cannot be judged is denied, so the answers stay in step. */
export async function checkLines(): Promise<void> {
  const local = openLocalPolicy();
  for await (const text of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    if (text.trim() === '') continue;
    try {
      local.reload();
    } catch (error) {
      process.stderr.write(`${messageOf(error)} The last good settings stay in force.\n`);
    }
    let decision: Decision;
    try {
      decision = await decideLine(local, parseArguments(Line, JSON.parse(text.trim())));
    } catch (error) {
      decision = { ...denyOnError(error), remedy: 'Send one JSON object a line, with tool_name, tool_input and cwd.' };
    }
    process.stdout.write(`${JSON.stringify(decision)}\n`);
  }
}
