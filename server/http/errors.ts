import * as z from 'zod';
import { Refusal } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import { tooLargeUpload } from '../sessions/attachments.ts';
import { isStorageError } from '../store/database.ts';

const HttpError = z.object({ statusCode: z.number().min(400).max(499), message: z.string() });

/** Any error as the caller is told of it. The code `failed` means that it was not foreseen, and belongs in the log. */
export function refusalFor(error: unknown, isUpload = false): Refusal {
  if (error instanceof Refusal) return error;
  if (isStorageError(error))
    return new Refusal('unavailable', 'aipager cannot write to its disk, so nothing was done. Free some space.');
  const http = HttpError.safeParse(error).data;
  if (!http) return new Refusal('failed', 'Something went wrong in aipager. `aipager logs` has the cause.');
  if (http.statusCode === 413) {
    return isUpload
      ? tooLargeUpload()
      : new Refusal('too_large', `A request may have ${LIMITS.bodyBytes / 1024 / 1024} MB.`);
  }
  return new Refusal('bad_input', http.statusCode === 415 ? 'Send the body as application/json.' : http.message);
}

/** Parses a request's body or query, and names the field that is wrong. */
export function parseInput(schema: z.ZodType | undefined, input: unknown): unknown {
  const parsed = schema?.safeParse(input);
  const [issue] = parsed?.error?.issues ?? [];
  if (!issue) return parsed?.data;
  throw new Refusal('bad_input', issue.path.length > 0 ? `${issue.path.join('.')}: ${issue.message}` : issue.message);
}
