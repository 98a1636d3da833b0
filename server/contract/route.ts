import * as z from 'zod';

/** One route's schemas. Routes are keyed `"METHOD /path"`, so a client needs only their types. */
export type Route = {
  /** Needed only where a path parameter is not plain text. */
  params?: z.ZodType;
  query?: z.ZodType;
  body?: z.ZodType;
  reply: z.ZodType;
  /** The reply is a secret that the caller asked for, such as an invitation, so it skips the leak detector. */
  unredacted?: true;
  /** Served to a member whose device is not paired yet. */
  unpaired?: true;
};

export const Done = z.object({ ok: z.literal(true) });

/** On a hub: the linked machines that are missing from a reply, because they are offline or did not answer in time. */
export const Unreached = z.array(z.string()).optional();

type ParamNames<Key> = Key extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamNames<Rest>
  : Key extends `${string}:${infer Name}`
    ? Name
    : never;

export type Params<Key> = Record<ParamNames<Key>, string>;

/** What a client passes for a route: its path parameters, query and body, where it has them. */
export type Sent<Key, R extends Route> = ([ParamNames<Key>] extends [never] ? unknown : { params: Params<Key> }) &
  (R extends { query: z.ZodType } ? { query?: z.input<R['query']> } : unknown) &
  (R extends { body: z.ZodType } ? { body: z.input<R['body']> } : unknown);

export type Reply<R extends Route> = z.output<R['reply']>;
