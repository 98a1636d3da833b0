import { sign } from '@tma.js/init-data-node';

/** Launch data as Telegram signs it, made by an implementation that shares no code with ours. */
export function signInitData(token: string, user: { id: number; first_name: string }, authDate = new Date()): string {
  return sign({ user, query_id: 'query', signature: 'unchecked' }, token, authDate);
}
