import { isRecord } from '../../config/coerce.ts';
import type { ToolInput } from '../../contract/decision.ts';
import { LIMITS } from '../../contract/limits.ts';
import { shorten } from '../../contract/shorten.ts';

/** The fields that say what a call is about, the best first. None holds a file's content. */
const FIELDS = ['command', 'file_path', 'notebook_path', 'url', 'path', 'query', 'pattern', 'skill', 'folder'];

/** What the log keeps of a call: its command, path, address or question. A cut shows. */
export function subjectOf(input: ToolInput, redact: (text: string) => string): string | undefined {
  const [first] = Array.isArray(input.questions) ? input.questions : [];
  const task = input.prompt && input.description;
  const subject = [...FIELDS.map((field) => input[field]), isRecord(first) && first.question, task].find(
    (value) => typeof value === 'string',
  );
  return subject === undefined ? undefined : shorten(redact(subject), LIMITS.previewChars);
}
