import { isRecord } from '../config/coerce.ts';
import type { ToolCall } from '../contract/decision.ts';
import type { StartedTask } from './events.ts';

export const startsSubagents = (tool: string): boolean => ['Agent', 'Task', 'Skill', 'Workflow'].includes(tool);
export const startsShell = (tool: string): boolean => ['Bash', 'Monitor'].includes(tool);
export const messagesSubagents = (tool: string): boolean => tool === 'SendMessage';
/** Whether the tool can make a prompt of the model's own wording arrive later. */
export const schedulesPrompts = (tool: string): boolean =>
  ['CronCreate', 'ScheduleWakeup', 'SendMessage'].includes(tool);

export function startedAgentId(tool: string, result: unknown): string | undefined {
  return startsSubagents(tool) && isRecord(result) && typeof result.agentId === 'string' ? result.agentId : undefined;
}

const textIn = (result: unknown, field: string): string | undefined =>
  isRecord(result) && typeof result[field] === 'string' ? result[field] : undefined;

export function startedTask(tool: string, result: unknown): StartedTask | undefined {
  if (startsShell(tool)) {
    const id = textIn(result, 'backgroundTaskId') ?? textIn(result, 'taskId');
    return id ? { id, kind: 'shell', outputFile: textIn(result, 'backgroundOutputPath') } : undefined;
  }
  const workflow = tool === 'Workflow' && textIn(result, 'taskId');
  if (workflow) return { id: workflow, kind: 'workflow' };
  const id = isRecord(result) && (result.isAsync || result.background) ? startedAgentId(tool, result) : undefined;
  return id ? { id, kind: 'subagent' } : undefined;
}

/** What a task is called: by its command, and otherwise by the model's words for it. */
export const taskTitle = ({ tool, input }: ToolCall, result: unknown): string =>
  textIn(input, 'command') ?? textIn(result, 'summary') ?? textIn(input, 'description') ?? tool;

export const stoppedTaskId = (tool: string, result: unknown): string | undefined =>
  tool === 'TaskStop' ? textIn(result, 'task_id') : undefined;

/** The worktree that a call would enter: by its path, or by its folder's name, which is entered if it exists. */
export const worktreeToEnter = ({ tool, input }: ToolCall): { path?: string; name?: string } | null =>
  tool === 'EnterWorktree' ? { path: textIn(input, 'path'), name: textIn(input, 'name')?.replaceAll('/', '+') } : null;

/** The folder that Claude works in after a call that enters or leaves a worktree. */
export const enteredFolder = (tool: string, result: unknown): string | undefined =>
  tool === 'EnterWorktree'
    ? textIn(result, 'worktreePath')
    : tool === 'ExitWorktree'
      ? (textIn(result, 'restoredCwd') ?? textIn(result, 'originalCwd'))
      : undefined;

/** The folder's name, for a subagent with `isolation: worktree`. */
export const subagentWorktreeName = (agentId: string): string => `agent-${agentId}`;

/** The file with all of a command's output, when Claude Code has kept only its start in the result. */
export const fullOutputFile = (result: unknown): string | undefined => textIn(result, 'persistedOutputPath');

/** Claude Code reads this much of a failed command's output, and then leaves out the middle of that. */
const ERROR_CHARS = 30_000;

/** The start of an error whose end Claude Code has dropped. Null for one that has its end. */
export function startOfCutError(error: string): string | null {
  const cut = /\n\.\.\. \[(\d+) characters truncated\] \.\.\.\n/.exec(error);
  return cut && error.length - cut[0].length + Number(cut[1]) >= ERROR_CHARS ? error.slice(0, cut.index) : null;
}

/** The name of the file that takes the output of a command which has gone to the background. */
export const backgroundOutputName = (result: unknown): string | undefined =>
  isRecord(result) && typeof result.backgroundTaskId === 'string' ? `${result.backgroundTaskId}.output` : undefined;

/** Whether a result is worded as Claude Code words a refusal of its own, or one from its dialog. */
export const readsAsRefusal = (output: string): boolean => /denied|rejected|doesn't want|hook error/i.test(output);

/** As `readsAsRefusal`, where the call may also have run and failed, as with "Permission denied". */
export const isRefusal = (output: string): boolean =>
  /^(\S+ hook error|The user (denied|skipped|wants)|Blocked by aipager|Permission to use)/.test(output);

/** Whether a result only says that a command or a subagent goes on in the background. */
export const isLaunch = (output: string): boolean =>
  /^(Command [^\n]{0,80}background|Async agent launched)/.test(output);

/** Why a call failed before it ran, without the tag that Claude Code puts around it. */
export const withoutErrorTag = (output: string): string => output.replace(/<\/?tool_use_error>/g, '');

/** `String` throws on JSON that has a `toString` key. */
const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** A tool's result as text. An edit has none: it returns the model's own words and the file around them. */
export function resultText(response: unknown): string {
  if (typeof response === 'string') return response;
  if (Array.isArray(response)) return response.map(resultText).join('\n');
  if (!isRecord(response)) return '';
  const { stdout, stderr, file, filenames, structuredPatch, content, text, result, answers } = response;
  if (response.type === 'image' || response.isImage === true) return '[image]';
  if (typeof stdout === 'string') return [stdout, stderr].filter(Boolean).map(asText).join('\n');
  if (isRecord(file)) return typeof file.content === 'string' ? file.content : `[${asText(response.type)}]`;
  if (structuredPatch || response.isAsync || response.plan) return '';
  if (isRecord(answers))
    return Object.entries(answers)
      .map(([asked, answer]) => `${asked} → ${asText(answer)}`)
      .join('\n');
  const main = content ?? text ?? result ?? filenames;
  return main === undefined ? JSON.stringify(response, null, 2) : resultText(main);
}

/** The images in a tool's result or a prompt, in base64: as Read returns one, as a notebook has them, or as content blocks. */
export function imagesIn(response: unknown): string[] {
  if (Array.isArray(response)) return response.flatMap(imagesIn);
  if (!isRecord(response)) return [];
  const { type, file, source, stdout, isImage } = response;
  const printed =
    isImage === true && typeof stdout === 'string' ? /^data:image\/[^,]*;base64,(.*)/s.exec(stdout)?.[1] : undefined;
  const own =
    type === 'image' ? (textIn(file, 'base64') ?? textIn(source, 'data') ?? textIn(response, 'data')) : undefined;
  const data = own ?? printed ?? textIn(response, 'image_data');
  return data ? [data] : Object.values(response).flatMap(imagesIn);
}
