import type { IncomingHttpHeaders } from 'node:http';
import type * as z from 'zod';
import type { Actor } from '../contract/rights.ts';
import type { Params, Reply, Route } from '../contract/route.ts';

type Parsed<R, Part extends string, Otherwise = undefined> =
  R extends Record<Part, infer Schema> ? z.output<Schema> : Otherwise;

/** For what outlasts its request, such as a preview. */
export type Caller = {
  /** Whether the request came from the app in a browser at the machine, and not through a tunnel or proxy. */
  isAtMachine: boolean;
  /** The key of the device that sent it. */
  device?: string;
  /** Throws once this sign-in no longer holds, or would not hold for a request with these headers. */
  recheck(headers?: IncomingHttpHeaders): void;
};

type Call<Key, R> = {
  actor: Actor;
  caller: Caller;
  params: Parsed<R, 'params', Params<Key>>;
  query: Parsed<R, 'query'>;
  body: Parsed<R, 'body'>;
};

/** One function for each route of a contract table. It gets a signed-in actor and parsed input, and only delegates. */
export type Handlers<Table extends Record<string, Route>> = {
  [Key in keyof Table]: (call: Call<Key, Table[Key]>) => Reply<Table[Key]> | Promise<Reply<Table[Key]>>;
};

/** The reply of a route that has only done something. */
export const done = (_: unknown): { ok: true } => ({ ok: true });
