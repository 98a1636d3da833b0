import { isDeepStrictEqual } from 'node:util';
import { StatusPayload } from '../../hook/payloads.ts';
import type { Parts } from './parts.ts';

const NOTICES: Record<string, string> = {
  clear: 'The conversation was cleared. Claude remembers nothing above this line.',
  compact: 'The conversation was compacted.',
};

/** Keeps what Claude Code reports of its conversation: its id, which changes, and its model, context and cost. */
export function followConversation({ records, timeline, hosts }: Parts): void {
  function reported(id: string, payload: unknown): void {
    const status = StatusPayload.safeParse(payload).data;
    if (!status) return;
    const { usage: before, model } = records.get(id);
    const usage = {
      modelId: status.model.id,
      model: status.model.display_name,
      contextPercent: status.context_window?.used_percentage ?? null,
      costUsd: status.cost?.total_cost_usd ?? 0,
    };
    if (isDeepStrictEqual(usage, before)) return;
    // A model that was picked in the terminal is the one to restart with.
    const switched = before.modelId !== null && before.modelId !== usage.modelId;
    records.update(id, { usage, model: switched ? usage.modelId : model });
  }

  hosts.listen((id, heard) => {
    if (heard.type === 'status') reported(id, heard.payload);
    if (heard.type !== 'hook' || heard.payload.hook_event_name !== 'SessionStart') return;
    const { session_id, transcript_path, source } = heard.payload;
    records.update(id, { conversation: { id: session_id, transcript: transcript_path } });
    if (NOTICES[source]) timeline.notice(id, 'info', NOTICES[source]);
  });
}
