import type * as z from 'zod';
import { UsageError } from './output.ts';

/** Arguments checked by the schema of the route that they are for. A mismatch is wrong usage. */
export function checked<Value>(schema: z.ZodType<Value>, typed: unknown): Value {
  const result = schema.safeParse(typed);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new UsageError(`${issue?.path.join('.')}: ${issue?.message}`);
}
