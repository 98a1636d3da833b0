import * as z from 'zod';
import { readBytes } from '../../config/read-bytes.ts';
import { type ToolCall, ToolInput } from '../../contract/decision.ts';
import { parseJson } from '../../store/json.ts';
import { type Notification, readNotification, unescapeTags } from '../notifications.ts';
import { imagesIn, resultText, withoutErrorTag } from '../tools.ts';

/** What one line of a transcript says happened in the main conversation. */
export type Fact =
  /** The model was given a prompt. With `joins`, that was within the running turn. `images` were pasted into it. */
  | { kind: 'prompt'; text: string; joins: boolean; images?: string[] }
  | { kind: 'prompt_refused' }
  | { kind: 'reply'; text: string; messageId: string }
  | { kind: 'call'; callId: string; call: ToolCall }
  | { kind: 'result'; callId: string; output: string; outcome: 'done' | 'failed' | 'interrupted' }
  /** A hook answered a permission dialog. It may have been ours. */
  | { kind: 'hook_answer'; callId: string; isAllowed: boolean }
  /** A `!` line or a slash command that Claude Code ran itself, and then what that printed. */
  | { kind: 'command'; text: string }
  | { kind: 'command_output'; text: string; failed: boolean }
  /** A Stop hook turned the answer down. */
  | { kind: 'sent_back'; reason: string }
  /** A hook ended the turn at that call. It may have been ours. */
  | { kind: 'stopped_by_hook'; callId: string; reason: string }
  | { kind: 'turn_ended' }
  | ({ kind: 'task' } & Notification);

/** `turnId` is on the lines that a user or a tool wrote. `end` is the offset of the next line. */
export type TranscriptLine = { id: string; at: number; turnId?: string; end: number; facts: Fact[] };

/** A line with an image or a large result takes megabytes. One that is longer than this is passed over. */
const WINDOW_BYTES = 32 * 1024 * 1024;

const Block = z.looseObject({ type: z.string(), text: z.string().optional() });
const Call = z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: ToolInput.catch({}) });
const Result = z.object({ tool_use_id: z.string(), content: z.unknown().optional(), is_error: z.boolean().optional() });
const Line = z.object({
  type: z.string(),
  subtype: z.string().optional(),
  uuid: z.string().default(''),
  timestamp: z.string().default(''),
  promptId: z.string().optional(),
  isMeta: z.boolean().optional(),
  isSidechain: z.boolean().optional(),
  isCompactSummary: z.boolean().optional(),
  isApiErrorMessage: z.boolean().optional(),
  operation: z.string().optional(),
  content: z.string().catch(''),
  message: z
    .object({
      id: z.string().default(''),
      model: z.string().optional(),
      content: z.union([z.string(), z.array(Block)]),
    })
    .optional(),
  attachment: z
    .object({
      type: z.string(),
      toolUseID: z.string().catch(''),
      decision: z.string().catch(''),
      message: z.string().catch(''),
      hookEvent: z.string().catch(''),
      commandMode: z.string().catch(''),
      prompt: z.unknown().optional(),
    })
    .optional(),
});
type Line = z.infer<typeof Line>;

const inTag = (text: string, tag: string): string | undefined =>
  new RegExp(`<${tag}>(.*)</${tag}>`, 's').exec(text)?.[1];

/** Claude Code writes its own notes as lines of the user's, in tags or brackets. */
function factsOfNote(text: string): Fact[] {
  const shell = text.startsWith('<bash-input>') && inTag(text, 'bash-input');
  if (shell) return [{ kind: 'command', text: `!${shell}` }];
  const name = text.startsWith('<command-name>') && inTag(text, 'command-name');
  if (name) return [{ kind: 'command', text: `${name} ${inTag(text, 'command-args') ?? ''}`.trim() }];
  const [, source] = /^<(bash|local-command)-std/.exec(text) ?? [];
  if (!source) return [];
  const [output, errors] = [inTag(text, `${source}-stdout`), inTag(text, `${source}-stderr`)];
  const printed = unescapeTags([output, errors].filter(Boolean).join('\n'));
  return [{ kind: 'command_output', text: printed, failed: source !== 'bash' && Boolean(errors) }];
}

function factsOfUser({ isMeta }: Line, blocks: z.infer<typeof Block>[]): Fact[] {
  const results = blocks.flatMap((block): Fact[] => {
    const { tool_use_id: callId, content, is_error: failed } = Result.safeParse(block).data ?? {};
    const output = withoutErrorTag(resultText(content));
    const wasStopped = /^The user doesn't want to|\[Request interrupted/.test(output);
    return callId
      ? [{ kind: 'result', callId, output, outcome: failed ? (wasStopped ? 'interrupted' : 'failed') : 'done' }]
      : [];
  });
  const text = blocks[0]?.text ?? '';
  if (results.length > 0 || text.startsWith('[Request interrupted')) return results;
  if (isMeta)
    return text.startsWith('Stop hook feedback:') ? [{ kind: 'sent_back', reason: text.replace(/.*\n?/, '') }] : [];
  const note = factsOfNote(text);
  const images = imagesIn(blocks);
  return note.length > 0 ? note : [{ kind: 'prompt', text, joins: false, ...(images.length > 0 && { images }) }];
}

function factsOf(line: Line): Fact[] {
  const { type, subtype, message, attachment, content } = line;
  if (line.isSidechain || line.isCompactSummary || line.isApiErrorMessage) return [];
  const blocks =
    typeof message?.content === 'string' ? [{ type: 'text', text: message.content }] : (message?.content ?? []);
  if (type === 'user') return factsOfUser(line, blocks);
  if (type === 'assistant' && message && message.model !== '<synthetic>')
    return blocks.flatMap((block): Fact[] => {
      const use = Call.safeParse(block).data;
      if (use) return [{ kind: 'call', callId: use.id, call: { tool: use.name, input: use.input } }];
      return block.type === 'text' && block.text?.trim()
        ? [{ kind: 'reply', text: block.text, messageId: message.id }]
        : [];
    });
  const notification = line.operation === 'enqueue' && readNotification(content);
  if (notification) return [{ kind: 'task', ...notification }];
  if (attachment?.type === 'queued_command' && attachment.commandMode === 'prompt')
    return [{ kind: 'prompt', text: resultText(attachment.prompt), joins: true }];
  if (attachment?.type === 'hook_permission_decision')
    return [{ kind: 'hook_answer', callId: attachment.toolUseID, isAllowed: attachment.decision === 'allow' }];
  if (attachment?.type === 'hook_stopped_continuation' && attachment.hookEvent !== 'Stop')
    return [{ kind: 'stopped_by_hook', callId: attachment.toolUseID, reason: attachment.message }];
  if (subtype === 'local_command') return factsOfNote(content);
  if (subtype === 'turn_duration') return [{ kind: 'turn_ended' }];
  return type === 'system' && content.startsWith('UserPromptSubmit operation blocked')
    ? [{ kind: 'prompt_refused' }]
    : [];
}

/** The whole lines from an offset on. One that cannot be read has no facts. */
export function readTranscript(file: string, offset: number, limit = WINDOW_BYTES): TranscriptLine[] {
  const bytes = readBytes(file, offset, Math.min(limit, WINDOW_BYTES));
  const lines: TranscriptLine[] = [];
  for (let start = 0, end = bytes.indexOf(10) + 1; end > 0; start = end, end = bytes.indexOf(10, start) + 1) {
    const line = parseJson(Line, bytes.toString('utf8', start, end));
    const place = { id: line?.uuid ?? '', at: Date.parse(line?.timestamp ?? '') || 0, end: offset + end };
    lines.push({ ...place, turnId: line?.promptId, facts: line ? factsOf(line) : [] });
  }
  const isTooLong = lines.length === 0 && bytes.length === WINDOW_BYTES;
  return isTooLong ? [{ id: '', at: 0, end: offset + WINDOW_BYTES, facts: [] }] : lines;
}
