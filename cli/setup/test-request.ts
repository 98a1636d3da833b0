import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../server/contract/errors.ts';
import { callDaemon } from '../daemon.ts';
import type { Dialogue } from './dialogue.ts';

const PATIENCE_MS = 5 * 60_000;

/** Puts a request that runs nothing to the owner, and waits for the answer to come back. */
export async function tryRequest(dialogue: Dialogue): Promise<void> {
  const { id } = await callDaemon('POST /api/approvals/test');
  dialogue.tell('A test request is on its way to Telegram. Tap Allow there; it runs nothing.');
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(250)) {
    const { outcome } = await callDaemon('GET /api/approvals/:id', { params: { id } });
    if (outcome?.by) return dialogue.done(`${outcome.by.name} ${outcome.result} it, and the answer came back.`);
    if (outcome) break;
  }
  throw new Refusal('failed', 'The test request was not answered. `aipager doctor` checks each link on its way.');
}
