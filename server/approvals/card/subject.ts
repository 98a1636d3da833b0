import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Changes } from '../../changes/changes.ts';
import { asksToApprovePlan, planFileOf, readPlan } from '../../claude/plan.ts';
import { Question, type Subject } from '../../contract/approvals.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Redactor } from '../../guards/redactor.ts';
import { summaryOf } from '../../policy/action.ts';
import { digestOf } from '../../sessions/timeline/calls.ts';
import { clip, previewInput } from '../../sessions/timeline/preview.ts';
import type { ProjectCheckout } from '../../workspace/checkout.ts';
import type { CallJudge, PendingCall } from '../judge/pending-call.ts';

/** What a request's card shows of its call. For an edit or a plan, that depends on a `file`, and has a `digest`. */
export type DescribeCall = (call: PendingCall) => { subject: Subject; file?: string; digest?: string };

type DescribeDeps = {
  redactor: Redactor;
  changes: Pick<Changes, 'previewEdit' | 'editEffect'>;
  records: { get(id: string): ProjectCheckout & { conversation: { transcript: string } | null } };
  judge: Pick<CallJudge, 'byPolicy'>;
};

const Questions = z.array(Question).min(1);
const textOr = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export function createDescribeCall({ redactor: { redact }, changes, records, judge }: DescribeDeps): DescribeCall {
  const describePlan: DescribeCall = (call) => {
    const named = planFileOf(call, records.get(call.sessionId).conversation?.transcript);
    // The model can put any path in the input, so a card shows only a file that it could read itself.
    const mayRead = named && judge.byPolicy({ ...call, tool: 'Read', input: { file_path: named } }).verdict === 'allow';
    const file = mayRead ? named : undefined;
    const plan = readPlan(call, file).trim();
    return {
      subject: { kind: 'plan', plan: clip(plan, redact, LIMITS.messageChars) },
      file,
      digest: digestOf({ plan }),
    };
  };

  return (call) => {
    const { tool, input, cwd } = call;
    const questions = tool === 'AskUserQuestion' && Questions.safeParse(input.questions).data;
    if (questions) return { subject: { kind: 'question', questions } };
    if (asksToApprovePlan(call)) return describePlan(call);
    // Another tool's `command` field is only one of its arguments, all of which its card lists.
    if (typeof input.command === 'string' && !tool.startsWith('mcp__'))
      return { subject: { kind: 'command', command: input.command, description: textOr(input.description), cwd } };
    const where = records.get(call.sessionId);
    // The digest comes first: should the file change between the two, the card counts as outdated.
    const effect = changes.editEffect(call, where);
    const diff = changes.previewEdit(call, where);
    if (diff) return { subject: { kind: 'edit', path: diff.path, diff }, ...effect };
    const isCut = !isDeepStrictEqual(previewInput(input, redact), input);
    return { subject: { kind: 'tool', summary: clip(summaryOf(call), redact), isCut } };
  };
}
