import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Paths } from '../../config/paths.ts';
import { orNull } from '../../contract/errors.ts';
import { hostPathsOf } from '../../host/paths.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { parseJson } from '../../store/json.ts';
import { type Records, SessionRecord } from '../records.ts';
import { type Authors, Authorship, EVERYONE, SCHEDULERS } from '../turns/authors.ts';

/**
 * What a database needs to take a session up again, kept beside its host: its walls, its autonomy and who has written
 * to it. `warning` is the injection guard's for the running turn, and `seq` numbers the last event that was handled.
 */
const RecordFile = z.object({
  record: SessionRecord,
  everyone: Authorship.optional(),
  schedulers: Authorship.optional(),
  warning: z.string().optional(),
  seq: z.number(),
});
export type RecordFile = z.infer<typeof RecordFile>;

/** The record without what was allowed for the session, and without the state of its turn. Neither outlasts a restore. */
export function lastingPart(record: SessionRecord): SessionRecord {
  return {
    ...{ ...record, allow: [], grants: [], pendingAnswer: null, joining: [], trouble: null, checklist: [] },
    ...{ activity: null, promptId: undefined, notes: undefined, transcriptRead: undefined, shellFolder: undefined },
  };
}

export function readRecordFiles(paths: Paths): Map<string, RecordFile> {
  const ids = orNull(() => fs.readdirSync(path.join(paths.stateDir, 'sessions'))) ?? [];
  const read = (id: string): string | null => orNull(() => fs.readFileSync(hostPathsOf(paths, id).record, 'utf8'));
  return new Map(ids.flatMap((id) => parseJson(RecordFile, read(id)) ?? []).map((file) => [file.record.id, file]));
}

type RecordFilesDeps = Pick<Infrastructure, 'paths' | 'db' | 'log'> & { records: Records; authors: Authors };

/** Keeps each session's file up to date. It is written about twice a turn, and not flushed, since a host dies with the power. */
export function keepRecordFiles({ paths, db, log, records, authors }: RecordFilesDeps): void {
  const written = new Map<string, unknown>();

  function write(id: string): void {
    const { folder, record: file } = hostPathsOf(paths, id);
    const record = lastingPart(records.get(id));
    const rights = {
      everyone: authors.find(id, EVERYONE),
      schedulers: authors.find(id, SCHEDULERS),
      warning: record.turn ? authors.find(id, record.turn)?.warning : undefined,
    };
    const compared = { ...record, ...rights, updatedAt: 0, usage: null, changes: null };
    if (isDeepStrictEqual(written.get(id), compared)) return;
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(`${file}.new`, JSON.stringify({ record, ...rights, seq: records.lastSeq(id) }), { mode: 0o600 });
    fs.renameSync(`${file}.new`, file);
    if (record.ended) written.delete(id);
    else written.set(id, compared);
  }

  function remove(id: string): void {
    written.delete(id);
    orNull(() => fs.rmSync(hostPathsOf(paths, id).record));
  }

  function writeOrRemove(id: string): void {
    try {
      if (records.find(id)) write(id);
      else remove(id);
    } catch (error) {
      log.warn({ err: error, session: id }, "could not write a session's record file");
      // A file that is out of date could bring back autonomy that was taken away, so none is better.
      remove(id);
    }
  }

  for (const { id } of records.live()) writeOrRemove(id);
  records.onChange((id) => db.afterCommit(() => writeOrRemove(id)));
}
