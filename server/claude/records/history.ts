import { readdirSync, statSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { realPath } from '../../config/paths.ts';
import { readBytes } from '../../config/read-bytes.ts';
import { orNull } from '../../contract/errors.ts';
import type { Conversation } from '../../contract/sessions.ts';
import { parseJson } from '../../store/json.ts';
import { withoutPasteTags } from '../terminal/typing.ts';

export type TranscriptMessage = { by: 'user' | 'assistant'; text: string };
export type Transcript = Conversation & { file: string };

/** Transcripts reach hundreds of megabytes. Their folder and first prompt are near the start, and their title near the end. */
const END_BYTES = 256 * 1024;
const TITLE_CHARS = 120;

const Block = z.object({
  text: z.string().optional(),
  name: z.string().optional(),
  input: z.object({ command: z.string() }).optional().catch(undefined),
});
export const Line = z.object({
  type: z.string(),
  timestamp: z.string().optional().catch(undefined),
  cwd: z.string().optional(),
  entrypoint: z.string().optional().catch(undefined),
  customTitle: z.string().optional(),
  aiTitle: z.string().optional(),
  uuid: z.string().optional(),
  parentUuid: z.string().nullish(),
  relocatedCwd: z.string().optional(),
  permissionMode: z.string().optional(),
  worktreeSession: z.object({ worktreePath: z.string() }).nullish(),
  isMeta: z.boolean().optional(),
  isSidechain: z.boolean().optional(),
  isCompactSummary: z.boolean().optional(),
  message: z.object({ content: z.union([z.string(), z.array(Block)]) }).optional(),
});
export type Line = z.infer<typeof Line>;

/** A line may be cut by the window, or be of a kind that says nothing to us. */
function linesIn(window: Buffer): Line[] {
  const lines = new TextDecoder().decode(window).split('\n');
  return lines.flatMap((text) => parseJson(Line, text) ?? []);
}

async function readEnd(file: string, end: 'first' | 'last', bytes: number): Promise<Line[]> {
  const handle = await fs.open(file);
  try {
    const { size } = await handle.stat();
    const buffer = Buffer.alloc(Math.min(size, bytes));
    await handle.read(buffer, { position: end === 'first' ? 0 : size - buffer.length });
    return linesIn(buffer);
  } finally {
    await handle.close();
  }
}

export function messagesIn({ type, message, isMeta, isSidechain, isCompactSummary }: Line): TranscriptMessage[] {
  if (!message || isMeta || isSidechain || isCompactSummary || (type !== 'user' && type !== 'assistant')) return [];
  const { content } = message;
  const whole = typeof content === 'string' ? content : content.flatMap((block) => block.text ?? []).join('\n');
  const text = withoutPasteTags(whole).trim();
  // Claude Code writes its own notes as user lines, in tags or brackets.
  return !text || (type === 'user' && /^(<[a-z-]+>|\[Request interrupted)/.test(text)) ? [] : [{ by: type, text }];
}

/** The end of a conversation, oldest first. */
export async function lastMessages(file: string, count: number): Promise<TranscriptMessage[]> {
  return (await readEnd(file, 'last', 8 * END_BYTES)).flatMap(messagesIn).slice(-count);
}

/**
 * How much of its conversation a transcript has. One that is deleted under a running Claude Code is made again, with
 * only what was written since.
 */
export function extentOf(file: string): 'whole' | 'end' | 'nothing' {
  const start = readBytes(realPath(file), 0, END_BYTES);
  const lines = linesIn(start);
  if (start.length < END_BYTES && !lines.some(({ message }) => message)) return 'nothing';
  const parent = lines.find(({ uuid }) => uuid)?.parentUuid;
  return parent && !lines.some(({ uuid }) => uuid === parent) ? 'end' : 'whole';
}

/** What a conversation was left with. Claude Code repeats these near a transcript's end. `movedTo` is that of a `/cd`. */
export async function lastState(file: string): Promise<{ planning: boolean; worktree?: string; movedTo?: string }> {
  const lines = await readEnd(file, 'last', 8 * END_BYTES);
  const relocated = lines.findLast((line) => line.relocatedCwd)?.relocatedCwd;
  return {
    movedTo: relocated === lines.findLast((line) => line.cwd)?.cwd ? relocated : undefined,
    planning: lines.findLast((line) => line.permissionMode)?.permissionMode === 'plan',
    worktree: lines.findLast(({ type }) => type === 'worktree-state')?.worktreeSession?.worktreePath,
  };
}

/**
 * Where a conversation's transcript is now. It moves when Claude enters or leaves a worktree, and a resumed Claude Code
 * first reports the place where it would have begun.
 */
export function findTranscript(claudeHome: string, id: string, lastKnown: string): string | undefined {
  const writtenAt = (file: string): number => orNull(() => (statSync(file).size > 0 ? statSync(file).mtimeMs : 0)) ?? 0;
  if (writtenAt(lastKnown)) return lastKnown;
  const projects = path.join(claudeHome, 'projects');
  return (orNull(() => readdirSync(projects)) ?? [])
    .map((name) => path.join(projects, name, `${id}.jsonl`))
    .filter(writtenAt)
    .sort((a, b) => writtenAt(b) - writtenAt(a))[0];
}

export const conversationIdOf = (file: string): string => path.basename(file, '.jsonl');

/** Cut between words, so that half a credential cannot slip past the leak detector. */
export function shortTitle(title: string): string {
  const short = title.length > TITLE_CHARS ? `${title.slice(0, TITLE_CHARS).replace(/[!-~]*$/, '')}…` : title;
  return short.replace(/\s+/g, ' ');
}

export async function describeTranscript(file: string, updatedAt: number): Promise<Transcript | null> {
  const [first, last] = await Promise.all([readEnd(file, 'first', END_BYTES), readEnd(file, 'last', END_BYTES)]);
  const lines = [...first, ...last];
  const cwd = lines.find((line) => line.cwd)?.cwd;
  const title =
    lines.findLast((line) => line.customTitle)?.customTitle ??
    lines.findLast((line) => line.aiTitle)?.aiTitle ??
    lines.flatMap(messagesIn)[0]?.text;
  if (!cwd || !title) return null;
  return { id: conversationIdOf(file), cwd, title: shortTitle(title), updatedAt, file };
}

/** The transcripts in these configuration folders of Claude Code. */
export async function transcriptFiles(claudeHomes: string[]): Promise<string[]> {
  const list = async (folder: string): Promise<string[]> =>
    (await fs.readdir(folder).catch(() => [])).map((name) => path.join(folder, name));
  const projects = await Promise.all(claudeHomes.map((home) => list(path.join(home, 'projects'))));
  return (await Promise.all(projects.flat().map(list))).flat().filter((file) => /\/[0-9a-f-]{36}\.jsonl$/.test(file));
}

/** Claude Code's conversations in one or more configuration folders, newest first; with an id, that one alone. */
export async function* transcripts(claudeHomes: string | string[], id?: string): AsyncGenerator<Transcript> {
  yield* newestFirst(
    (await transcriptFiles([claudeHomes].flat())).filter((file) => file.endsWith(`${id ?? ''}.jsonl`)),
  );
}

/** The conversations that people have had in one folder, newest first. Those of print mode are left out. */
export async function* transcriptsIn(claudeHome: string, folder: string): AsyncGenerator<Transcript> {
  // Claude Code names a folder's transcripts for its path, of which it keeps 200 characters.
  const name = folder.replace(/[^a-zA-Z0-9]/g, '-').slice(0, 200);
  const files = await transcriptFiles([claudeHome]);
  for await (const found of newestFirst(files.filter((file) => path.basename(path.dirname(file)).startsWith(name)))) {
    if (found.cwd !== folder) continue;
    const lines = await readEnd(found.file, 'first', END_BYTES);
    if (!lines.find(({ entrypoint }) => entrypoint)?.entrypoint?.startsWith('sdk')) yield found;
  }
}

async function* newestFirst(files: string[]): AsyncGenerator<Transcript> {
  const dated = await Promise.all(
    files.map(async (file) => ({ file, at: Math.round((await fs.stat(file).catch(() => null))?.mtimeMs ?? 0) })),
  );
  for (const { file, at } of dated.sort((a, b) => b.at - a.at)) {
    const found = await describeTranscript(file, at).catch(() => null);
    if (found) yield found;
  }
}
