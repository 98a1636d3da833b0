import { type ErrorReply, Refusal } from '../../server/contract/errors.ts';
import type { Reply, Sent } from '../../server/contract/route.ts';
import type { Routes } from '../../server/contract/routes.ts';
import { launch } from '../telegram/launch.ts';
import { deviceKey } from './device.ts';

export type RouteKey = keyof Routes;
export type SentTo<Key extends RouteKey> = Sent<Key, Routes[Key]>;
export type ReplyOf<Key extends RouteKey> = Reply<Routes[Key]>;

export type RouteInput = { params?: Record<string, string>; query?: Record<string, unknown>; body?: unknown };

const UNREACHABLE = 'Your machine cannot be reached. Check the connection and try again.';
const TIMED_OUT = 'Your machine did not answer in time. Check the connection and try again.';

/** The routes that carry a file, read a long history, or wait for git, npm, the sandbox or Claude Code. */
const SLOW_ROUTES =
  /\/(attachments|changes|files|picture|download|send|review|reverts|branch|commit|push|update|merge|pull-request|worktree|policy|verify|conversations|restart|grants|sessions(\/:id)?$)/;
const TIMEOUT_MS = { usual: 30_000, slow: 300_000 };

/** Calls a route of the contract. Throws a `Refusal` whose message is fit to show. */
export async function api<Key extends RouteKey>(
  key: Key,
  ...[input]: object extends SentTo<Key> ? [input?: SentTo<Key> & RouteInput] : [input: SentTo<Key> & RouteInput]
): Promise<ReplyOf<Key>> {
  return call(key, input);
}

export async function call<Key extends RouteKey>(key: Key, input: RouteInput = {}): Promise<ReplyOf<Key>> {
  const { params = {}, query = {}, body } = input;
  const [method, pattern = ''] = key.split(' ');
  const url = new URL(
    pattern.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(params[name] ?? '')),
    location.origin,
  );
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) url.searchParams.set(name, String(value));
  }
  const headers = new Headers({ authorization: `tma ${launch.initData}`, 'x-aipager-device': await deviceKey });
  if (body !== undefined) {
    headers.set('content-type', body instanceof Blob ? 'application/octet-stream' : 'application/json');
  }
  const signal = AbortSignal.timeout(TIMEOUT_MS[SLOW_ROUTES.test(key) ? 'slow' : 'usual']);
  try {
    const response = await fetch(url, {
      method,
      headers,
      signal,
      body: body instanceof Blob ? body : JSON.stringify(body),
    });
    if (response.ok) return await response.json();
    const { error }: ErrorReply = await response.json();
    throw new Refusal(error.code, error.message, error.meant);
  } catch (error) {
    // A tunnel whose daemon is gone answers with its own page, which is not JSON.
    throw error instanceof Refusal ? error : new Refusal('unavailable', signal.aborted ? TIMED_OUT : UNREACHABLE);
  }
}
