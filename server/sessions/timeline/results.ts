import path from 'node:path';
import { checklistAfter } from '../../claude/checklist.ts';
import type { AgentDriver } from '../../claude/driver.ts';
import type { Handler } from '../../claude/events.ts';
import { withoutErrorTag } from '../../claude/tools.ts';
import type { Decision, ToolCall } from '../../contract/decision.ts';
import type { Receipts } from '../../guards/receipts.ts';
import type { Redactor } from '../../guards/redactor.ts';
import type { Policies } from '../../policy-files/policies.ts';
import { blockedHosts } from '../../sandbox/blocked-hosts.ts';
import { blockedFolder } from '../../sandbox/blocked-writes.ts';
import { resolveRunning } from '../../sandbox/drift.ts';
import type { Records } from '../records.ts';
import { folderOfCommand } from '../shell-folder.ts';
import { authorshipKey } from '../turns/authors.ts';
import type { ScanForInjection } from '../turns/injection.ts';
import type { Snapshots } from '../turns/snapshots.ts';
import { type Calls, isOpen } from './calls.ts';
import { createOutputs } from './outputs.ts';
import type { Pictures } from './pictures.ts';
import { clipMiddle } from './preview.ts';
import type { Timeline } from './timeline.ts';

/** Records how each tool call ended. */
export type Results = {
  holdOutput: Handler<'tool.requested'>;
  record: Handler<'tool.finished'>;
  /** Lets the agent go on, with the result's receipt. */
  release: Handler<'tool.finished'>;
  /** Calls that were refused, or failed before they ran. */
  closeWithoutResult: Handler<'tools.settled'>;
  /** Calls that failed Claude Code's own checks, as an Edit does whose text is not in the file. No gate saw them. */
  addUngated: Handler<'tools.settled'>;
  /** A call that stopped waiting at the gate with no answer of ours. */
  closeUnanswered: Handler<'wait.ended'>;
  interruptAll: Handler<'agent.exited'>;
};

type ResultsDeps = {
  redactor: Redactor;
  receipts: Receipts;
  agent: AgentDriver;
  policies: Policies;
  records: Records;
  timeline: Timeline;
  calls: Calls;
  pictures: Pick<Pictures, 'ofImages'>;
  snapshots: Snapshots;
  scanForInjection: ScanForInjection;
};

const NO_DAEMON = 'Denied, because aipager was not running.';
/** For a call that passed the gate between a backup and its restore. */
const UNRECORDED: Decision = {
  verdict: 'allow',
  layer: 'unrecorded',
  reason: 'aipager has no record of how it was allowed.',
  risk: 'medium',
  rules: 'none',
};
const REWRITTEN = 'Another hook changed a command after it was checked. This is what ran:';

const fileOf = ({ input }: ToolCall): string | undefined =>
  typeof input.file_path === 'string' ? input.file_path : undefined;

const pictureName = (call: ToolCall): string =>
  path.basename(fileOf(call) ?? '') || `Image from ${call.tool.replace(/^mcp__/, '').replace('__', ' ')}`;

export function createResults(deps: ResultsDeps): Results {
  const { redactor, receipts, agent, policies, records, timeline, calls, snapshots, scanForInjection } = deps;

  const outputs = createOutputs({ agent, calls });

  function folderBlockedIn(id: string, output: string): string | undefined {
    const record = records.get(id);
    if (record.launch.sandbox.state !== 'on') return undefined;
    return blockedFolder(output, () => resolveRunning(policies, records.policyContext(record)).policy)?.folder;
  }

  return {
    holdOutput: outputs.hold,
    record(id, event) {
      const { callId, call, outcome, output, result } = event;
      const { command } = call.input;
      const record = records.get(id);
      const hasMoved = event.cwd && !event.agentId && event.cwd !== (record.shellFolder ?? record.checkout);
      if (hasMoved) records.update(id, { shellFolder: event.cwd });
      const checklist = outcome === 'done' ? checklistAfter(record.checklist, call, result) : null;
      if (checklist && !event.agentId) records.update(id, { checklist });
      const before = calls.entry(id, callId);
      if (!before)
        calls.addUngated(
          id,
          { ...call, id: callId, by: authorshipKey(event) },
          { state: outcome, decision: UNRECORDED },
        );
      const hosts = typeof command === 'string' ? blockedHosts(output) : [];
      calls.update(id, callId, {
        state: outcome,
        output: clipMiddle(outputs.withEnd(event), redactor.redact),
        ranIn: typeof command === 'string' ? folderOfCommand(record, command) : undefined,
        pictures: event.images && deps.pictures.ofImages(id, event.images, pictureName(call), fileOf(call)),
        checklist: checklist ?? undefined,
        blockedHosts: hosts.length > 0 ? hosts : undefined,
        blockedFolder:
          typeof command === 'string' && !call.input.dangerouslyDisableSandbox
            ? folderBlockedIn(id, output)
            : undefined,
      });
      if (before && typeof command === 'string' && before.input.command !== command)
        timeline.notice(id, 'warning', REWRITTEN, command);
      scanForInjection(id, authorshipKey(event), output);
      if (before?.decision.risk !== 'low') snapshots.recount(id);
    },
    release(id, { callId, call, outcome, result, waitId = '' }) {
      const isAwaited = outcome === 'done' && agent.isWaiting(id, waitId);
      const issued = isAwaited ? receipts.issue({ sessionId: id, toolUseId: callId, ...call, result }) : null;
      if (issued) calls.update(id, callId, { receipt: issued.receipt });
      agent.answer(id, waitId, { decision: 'none', context: issued?.context });
    },
    closeWithoutResult(id, event) {
      for (const { callId, output, readsAsRefusal } of event.calls) {
        const entry = calls.entry(id, callId);
        // This event can come after the turn's end has closed the call as interrupted.
        if (
          !entry ||
          entry.taskId ||
          !(isOpen(entry.state) || (entry.state === 'interrupted' && entry.output === undefined))
        )
          continue;
        const state = entry.state === 'asked' || readsAsRefusal ? 'denied' : 'failed';
        calls.update(id, callId, { state, output: clipMiddle(withoutErrorTag(output), redactor.redact) });
      }
    },
    addUngated(id, event) {
      for (const { callId, call, output, readsAsRefusal } of event.calls) {
        if (calls.entry(id, callId)) continue;
        const shown = clipMiddle(withoutErrorTag(output), redactor.redact);
        calls.addUngated(
          id,
          { ...call, id: callId, by: authorshipKey(event) },
          { state: readsAsRefusal ? 'denied' : 'failed', output: shown },
        );
      }
    },
    closeUnanswered(id, { endedWaitId, how }) {
      const call = how !== 'replied' && calls.open(id).find(({ wait }) => wait === endedWaitId);
      if (call)
        calls.update(
          id,
          call.id,
          how === 'timeout' ? { state: 'denied', output: NO_DAEMON } : { state: 'interrupted' },
        );
    },
    interruptAll: (id) => calls.interrupt(id),
  };
}
