import * as z from 'zod';
import { Decision, ToolInput } from './decision.ts';
import { Actor } from './rights.ts';

/** A copy of an image as it was at the time. */
export const Picture = z.object({ id: z.string(), name: z.string() });
export type Picture = z.infer<typeof Picture>;

const Message = z.object({
  type: z.literal('message'),
  messageId: z.string(),
  text: z.string(),
  /** Null for a prompt that nobody typed, such as a scheduled one. */
  author: Actor.nullable(),
  state: z.enum(['queued', 'typing', 'delivered', 'failed', 'removed']),
  /** Why it failed. */
  error: z.string().optional(),
  /** A slash command, or a `!` line typed at the desk, rather than words for Claude. */
  command: z.boolean(),
  /** File names. */
  attachments: z.array(z.string()),
  pictures: z.array(Picture).optional(),
  /** While it is queued: it is meant for the running turn. Once delivered: it joined one. */
  steer: z.literal(true).optional(),
  /** It quotes text from outside, such as a check's log, which the injection guard reads. */
  quotesOthers: z.literal(true).optional(),
  /** It was sent to interrupt a turn. */
  interrupts: z.literal(true).optional(),
  /** The messages that are typed as one prompt with it: further corrections, or the one that interrupted it at once. */
  sentWith: z.array(z.string()).optional(),
  /** The turn in which it was submitted. */
  turnId: z.string().optional(),
  /** What a command printed. */
  output: z.string().optional(),
  /** Taken from the transcript of a resumed conversation, so its author and time are not known. */
  earlier: z.literal(true).optional(),
});

export const Reply = z.object({
  type: z.literal('reply'),
  /** Markdown: all of the text so far. */
  text: z.string(),
  final: z.boolean(),
  /** The images that it names. */
  pictures: z.array(Picture).optional(),
  turnId: z.string().optional(),
  /** Which of Claude Code's reports have shown it, so that it is stored once. */
  witnesses: z.array(z.enum(['stream', 'answer', 'transcript'])).optional(),
});

export const Checklist = z.array(
  z.object({ id: z.string(), text: z.string(), state: z.enum(['pending', 'in_progress', 'completed']) }),
);
export type Checklist = z.infer<typeof Checklist>;

const Tool = z.object({
  type: z.literal('tool'),
  toolUseId: z.string(),
  tool: z.string(),
  /** One line: the real command, path or address. */
  summary: z.string(),
  input: ToolInput,
  /** With its colour codes. A long one keeps its start and its end. For a subagent: its report, as Markdown. */
  output: z.string().optional(),
  /** For a command: the folder that it ran in, if that is not the checkout's top. */
  ranIn: z.string().optional(),
  /** The images that it returned. */
  pictures: z.array(Picture).optional(),
  /** A call that started a task has that task's state. `unknown`: it has ended, and nothing says how. */
  state: z.enum(['asked', 'running', 'done', 'failed', 'denied', 'interrupted', 'unknown']),
  taskId: z.string().optional(),
  /** For a call to Claude's task list: the whole list after it. */
  checklist: Checklist.optional(),
  decision: Decision,
  /** The person who answered its request. */
  answeredBy: Actor.optional(),
  /** Its request was answered in Claude Code, and not by a person whom we saw. */
  answeredElsewhere: z.enum(['hook', 'unknown']).optional(),
  /** For a subagent's call: the `toolUseId` of the call that started the subagent. */
  parent: z.string().optional(),
  receipt: z.string().optional(),
  /** Hosts that the sandbox kept the command from reaching. */
  blockedHosts: z.array(z.string()).optional(),
  /** A folder that the sandbox kept the command from writing, by the command's own account. */
  blockedFolder: z.string().optional(),
});

const TurnEnd = z.object({
  type: z.literal('turn'),
  turnId: z.string(),
  outcome: z.enum(['done', 'failed', 'interrupted']),
  /** The API error of a failed turn. */
  error: z.string().optional(),
  /** What must be done before a retry can work. */
  advice: z.string().optional(),
  /** The message that began it. */
  promptId: z.string().optional(),
});

const Notice = z.object({
  type: z.literal('notice'),
  level: z.enum(['info', 'warning', 'error']),
  text: z.string(),
  /** Preformatted, such as the last lines of the screen. */
  detail: z.string().optional(),
  /** The turn that this news of a task began or joined. */
  turnId: z.string().optional(),
});

export const Entry = z.discriminatedUnion('type', [Message, Reply, Tool, TurnEnd, Notice]);
export type Entry = z.infer<typeof Entry>;
export type EntryOf<T extends Entry['type']> = Extract<Entry, { type: T }>;

export const EventPosition = z.object({
  id: z.number(),
  sessionId: z.string(),
  /** Grows with every change to any event; a socket resumes from the last one it saw. */
  rev: z.number(),
  /** The order on screen. A queued message moves to the end when it is delivered. */
  position: z.number(),
  at: z.number(),
});

/** One line of a timeline. A later event with the same `id` replaces it. */
export const TimelineEvent = z.intersection(EventPosition, Entry);
export type TimelineEvent = z.infer<typeof EventPosition> & Entry;
