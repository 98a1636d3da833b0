import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { Question, type Subject } from '../contract/approvals.ts';
import { LIMITS } from '../contract/limits.ts';
import type { Parts } from '../sessions/parts.ts';
import { clip, previewInput } from '../sessions/preview.ts';
import type { Case } from './judge.ts';

const Questions = z.array(Question).min(1);
const textOr = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** What a request's card shows of its call. */
export function subjectOf({ changes, walls, redactor }: Parts, { call, cwd }: Case, workspace: string): Subject {
  const { tool, input } = call;
  const questions = tool === 'AskUserQuestion' && Questions.safeParse(input.questions).data;
  if (questions) return { kind: 'question', questions };
  if (tool === 'ExitPlanMode')
    return { kind: 'plan', plan: clip(textOr(input.plan) ?? '', redactor.redact, LIMITS.messageChars) };
  // Another tool's `command` field is only one of its arguments, all of which its card lists.
  if (typeof input.command === 'string' && !tool.startsWith('mcp__')) {
    return { kind: 'command', command: input.command, description: textOr(input.description), cwd };
  }
  const diff = changes.previewEdit(call, workspace);
  if (diff) return { kind: 'edit', path: diff.path, diff };
  const isCut = !isDeepStrictEqual(previewInput(input, redactor.redact), input);
  return { kind: 'tool', summary: clip(walls.summaryOf(call), redactor.redact), isCut };
}
