import * as z from 'zod';
import { Decision, ToolInput } from './decision.ts';
import { FileDiff } from './diff.ts';
import { Actor, Capability, Person } from './rights.ts';
import type { Route } from './route.ts';

export const Question = z.object({
  question: z.string(),
  header: z.string().optional(),
  multiSelect: z.boolean().optional(),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
});
export type Question = z.infer<typeof Question>;

export const Outcome = z.object({
  /** `withdrawn`: nobody answered, and Claude no longer waits. */
  result: z.enum(['allowed', 'denied', 'withdrawn']),
  by: Actor.nullable(),
  /** The note to Claude, or why it closed by itself. */
  note: z.string().optional(),
});
export type Outcome = z.infer<typeof Outcome>;

export const FormField = z.object({
  name: z.string(),
  title: z.string(),
  description: z.string().optional(),
  /** `choices` takes any number of its options, and `choice` one. */
  type: z.enum(['text', 'number', 'integer', 'boolean', 'choice', 'choices']),
  required: z.boolean(),
  options: z.array(z.object({ value: z.string(), label: z.string() })).optional(),
  /** The bounds of a number, of a text's length, or of how many options are picked. */
  min: z.number().optional(),
  max: z.number().optional(),
  initial: z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]).optional(),
});
export type FormField = z.infer<typeof FormField>;

/** What an MCP server asks of a person: to fill in fields, or to visit `url`. */
export const Form = z.object({
  server: z.string(),
  message: z.string(),
  fields: z.array(FormField),
  url: z.string().optional(),
});
export type Form = z.infer<typeof Form>;

export const FormValues = z.record(
  z.string(),
  z.union([z.string().max(10_000), z.number(), z.boolean(), z.array(z.string().max(10_000)).max(1000)]),
);
export type FormValues = z.infer<typeof FormValues>;

/** What a card shows. */
export const Subject = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('command'), command: z.string(), description: z.string().optional(), cwd: z.string() }),
  z.object({ kind: z.literal('edit'), path: z.string(), diff: FileDiff }),
  z.object({ kind: z.literal('question'), questions: z.array(Question) }),
  z.object({ kind: z.literal('plan'), plan: z.string() }),
  z.object({ kind: z.literal('trust'), folder: z.string() }),
  /** One of Claude Code's own dialogs. `allow` and `deny` say what each answer does, and `items` can be picked from. */
  z.object({
    kind: z.literal('dialog'),
    title: z.string(),
    text: z.string(),
    allow: z.string(),
    deny: z.string(),
    items: z.array(z.string()),
    /** What it takes to give either answer. */
    right: Capability,
  }),
  Form.extend({ kind: z.literal('form') }),
  /** Any other tool: `summary` is its path or address, and the rest is in `input`, which `isCut` if it was too long. */
  z.object({ kind: z.literal('tool'), summary: z.string(), isCut: z.boolean().optional() }),
]);
export type Subject = z.infer<typeof Subject>;

export const Approval = z.object({
  id: z.string(),
  sessionId: z.string(),
  sessionName: z.string(),
  /** The linked machine that asks. */
  machine: z.string().optional(),
  tool: z.string(),
  /** Long fields are cut to a preview; a command never is. */
  input: ToolInput,
  reason: z.string(),
  subject: Subject,
  /** Counts how often the subject has changed, as an edit or a plan does with its file. */
  revision: z.number().default(0),
  decision: Decision,
  /** The type of the subagent that asks. */
  agent: z.string().optional(),
  /** Those whose turn it is. */
  authors: z.array(Person),
  needsCode: z.boolean(),
  /** What the injection guard saw in this turn. */
  warning: z.string().optional(),
  /** The narrowest rules that would allow the call; `suggested` after its third approval. */
  always: z.object({ rules: z.array(z.string()), suggested: z.boolean() }).optional(),
  /** Whether the card offers to let the session's sandboxed work run unasked. */
  offersAutoAllow: z.boolean().optional(),
  createdAt: z.number(),
  outcome: Outcome.nullable(),
});
export type Approval = z.infer<typeof Approval>;

/** A request as one person sees it: with the reason, where they may not allow or deny it. */
export const Card = Approval.extend({ cannotAllow: z.string().nullable(), cannotDeny: z.string().nullable() });
export type Card = z.infer<typeof Card>;

export const Answer = z.object({
  decision: z.enum(['allow', 'deny']),
  /** With `deny`: a note to Claude. */
  message: z.string().max(10_000).optional(),
  code: z.string().max(20).optional(),
  /** With `allow`: the revision that was seen. Without it, the one that this person last fetched. */
  revision: z.number().int().min(0).optional(),
  /** With `allow`: also lets the session's sandboxed work run unasked from now on. */
  autoAllow: z.boolean().optional(),
  /** For a question: its text → a label, labels joined with ", ", or free text. */
  answers: z.record(z.string(), z.string().max(10_000)).optional(),
  /** For a dialog with items: those that are allowed. Without it, all are. */
  items: z.array(z.string()).min(1).max(1000).optional(),
  /** For a form: its fields by name. A number or a yes or no may be given as text. */
  values: FormValues.optional(),
  always: z
    .object({ rules: z.array(z.string().max(2000)).min(1).max(20), scope: z.enum(['session', 'project']) })
    .optional(),
});
export type Answer = z.infer<typeof Answer>;

export const approvalRoutes = {
  /** With `peek`, the cards do not count as seen. */
  'GET /api/approvals': {
    query: z.object({ peek: z.literal('true').optional() }),
    reply: z.object({ approvals: z.array(Card) }),
  },
  /** Also an answered one, with its outcome. */
  'GET /api/approvals/:id': { reply: Card },
  /** Raises a request that belongs to no session and runs nothing, to try the way to the phone and back. */
  'POST /api/approvals/test': { reply: Approval },
  'POST /api/approvals/:id': { body: Answer, reply: Approval },
} satisfies Record<string, Route>;
