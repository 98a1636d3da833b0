import fs from 'node:fs';
import path from 'node:path';
import { createRights } from '../../access/rights.ts';
import { lowerLevel } from '../../access/roles.ts';
import type { Redactor } from '../../guards/redactor.ts';
import { CONTROL_SUFFIX } from '../../host/paths.ts';
import { createPathChecks } from '../../policy-files/path-checks.ts';
import { createPolicies } from '../../policy-files/policies.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { createMessages } from '../messages/messages.ts';
import { createRecords, type Records, type SessionRecord } from '../records.ts';
import { createTaskStore } from '../tasks/store.ts';
import { createCalls } from '../timeline/calls.ts';
import { createTimeline } from '../timeline/timeline.ts';
import { createAuthors, EVERYONE, SCHEDULERS, turnKey } from '../turns/authors.ts';
import { lastingPart, type RecordFile, readRecordFiles } from './record-files.ts';

/** `running` has the names of those that ran when last heard of. `unknownHosts` has the ids of those with no record anywhere. */
export type RestoredSessions = { running: string[]; failedMessages: number; unknownHosts: string[] };

type ForOtherTables = {
  records: Records;
  /** Whether that turn still ran when its session was last heard of. */
  isRunning(id: string, turnId: string): boolean;
  noteLostSnapshots(id: string): void;
};

type RestoreSessionsDeps = Pick<Infrastructure, 'paths' | 'settings' | 'db' | 'bus'> & { redactor: Redactor };

const MAYBE_SENT = 'aipager was restored from a backup in which it still waited. Claude may have got it since.';
const SEND_AGAIN = 'A message from that time that was still queued is lost, so send it again.';
const SNAPSHOTS_LOST =
  'The snapshots that the backup names are gone, so Changes counts from here, and no earlier turn can be reverted.';
const ASKS_AGAIN = 'What was allowed for this session only will ask again.';

function gapNotice(backupAt: number | null): string {
  const lacking = backupAt === null ? 'all before this' : `what happened since ${new Date(backupAt).toLocaleString()}`;
  return `aipager's database was restored, and this timeline lacks ${lacking}. Claude's own conversation is whole. ${SEND_AGAIN} ${ASKS_AGAIN}`;
}

/** Brings the sessions of a restored database up to their record files, and closes what was under way in the backup. */
export function restoreSessions(deps: RestoreSessionsDeps, backupAt: number | null): RestoredSessions & ForOtherTables {
  const { paths, settings, db, bus, redactor } = deps;
  const records = createRecords({ db, settings });
  const timeline = createTimeline({ db, bus });
  const pathChecks = createPathChecks(createPolicies({ paths, settings }));
  const authors = createAuthors({ db, rights: createRights(settings, paths.home), pathChecks, records });
  const calls = createCalls({ db, redactor, records, timeline, authors });
  const messages = createMessages({ db, timeline });
  const tasks = createTaskStore(db);
  const files = readRecordFiles(paths);

  /** With no file to tell, its autonomy may have been lowered since. */
  function withoutRaisedAutonomy(record: SessionRecord): SessionRecord {
    const level = record.level && lowerLevel(record.level, settings.get().autonomy.level);
    return { ...record, level, autoAllow: record.autoAllow ? null : record.autoAllow };
  }

  /** Nobody knows any more whose words the running work is acting on, so it gets the rights that all writers share. */
  function shareRights(id: string, turns: (string | null | undefined)[], file?: RecordFile): void {
    if (file?.everyone) authors.join(id, EVERYONE, file.everyone);
    if (file?.schedulers) authors.join(id, SCHEDULERS, file.schedulers);
    const shared = { ...authors.of(id, EVERYONE), atDesk: false, warning: file?.warning };
    for (const turn of turns) if (turn) authors.join(id, turn, shared);
    authors.joinAgents(id, shared);
  }

  /** Returns how many messages have failed. */
  function closeUnderway(id: string, joining: string[], isSameLaunch: boolean): number {
    const waiting = [...messages.inState(id, 'queued'), ...messages.inState(id, 'typing')];
    for (const message of waiting) messages.set(id, message.id, 'failed', MAYBE_SENT);
    for (const message of joining) messages.change(id, message, { steer: undefined });
    for (const call of calls.open(id)) calls.update(id, call.id, { state: 'unknown' });
    // Those of a process that still runs are compared with Claude Code's own list when its next turn ends.
    if (!isSameLaunch) for (const task of tasks.running(id)) tasks.save(id, { ...task, state: 'unknown' });
    return waiting.length;
  }

  function restore(before: SessionRecord | undefined, latest: SessionRecord, file?: RecordFile): number {
    const { id, launch, ended } = latest;
    const isSameLaunch = before?.launch.at === launch.at;
    records.save({ ...lastingPart(latest), turn: null });
    if (before?.ended && isSameLaunch) return 0;
    if (!isSameLaunch) records.resetSeq(id);
    if (file) records.noteSeq(id, file.seq);
    shareRights(id, [before?.turn, latest.turn], file);
    const failed = closeUnderway(id, before?.joining ?? [], isSameLaunch && !ended);
    timeline.notice(id, 'warning', gapNotice(backupAt));
    return failed;
  }

  let failedMessages = 0;
  for (const id of new Set([...records.all().map((record) => record.id), ...files.keys()])) {
    const file = files.get(id);
    failedMessages += restore(records.find(id), file?.record ?? withoutRaisedAutonomy(records.get(id)), file);
  }
  const sockets = fs.readdirSync(paths.runDir).filter((name) => name.endsWith(CONTROL_SUFFIX));
  const unknownHosts = sockets
    .map((name) => path.basename(name, CONTROL_SUFFIX))
    .filter((id) => records.find(id)?.ended !== null);
  return {
    ...{ records, running: records.live().map(({ name }) => name), failedMessages, unknownHosts },
    isRunning: (id, turnId) => files.get(id)?.record.turn === turnKey(turnId),
    noteLostSnapshots: (id) => void (records.find(id) && timeline.notice(id, 'warning', SNAPSHOTS_LOST)),
  };
}
