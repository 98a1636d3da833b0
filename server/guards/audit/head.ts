import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Database } from '../../store/database.ts';
import { anchorOf, follows, type Link, linkOf, START } from './chain.ts';
import { lastLines, offsetOf, stampOf } from './log-file.ts';

/** The last entry written, and what is known of the file that holds it. */
const ChainHead = z.object({
  seq: z.number(),
  mac: z.string(),
  /** The file's stamp after aipager last wrote or looked. Any other stamp means that something else has changed it. */
  stamp: z.string(),
  /** What the last check found. */
  problem: z.string().nullable(),
  /** New with each such change, so that a check which was under way, in any process, knows to start again. */
  change_id: z.string(),
  is_checked: z.number(),
});
export type ChainHead = z.infer<typeof ChainHead>;

/** The log's file, its key and its head. */
export type AuditStore = {
  file: string;
  key(): string;
  /** Changes the head, which has taken note of any outside change to the file. Nobody else writes the file meanwhile. */
  withHead(change?: (head: ChainHead) => ChainHead): ChainHead;
};

export function openAuditStore(db: Database, file: string, key: () => string): AuditStore {
  /** A crash or a rolled-back transaction leaves entries in the file that the head has not heard of. */
  function lastLink(head: Link): Link {
    const [last = '', before] = lastLines(file, 2);
    if (linkOf(last).seq <= head.seq) return head;
    const linkAfter = (line?: string): Link => (line === undefined ? START : (anchorOf(key(), line) ?? linkOf(line)));
    const own = linkAfter(lastLines(file, 1, offsetOf(file, head.seq + 1))[0]);
    // An own entry that has expired can no longer be compared.
    const isSameLog = own.mac === head.mac || own.seq > head.seq;
    return isSameLog && follows(key(), linkAfter(before), last) ? linkOf(last) : head;
  }

  function noteOutsideChange(head: ChainHead): ChainHead {
    const stamp = stampOf(file);
    return stamp === head.stamp ? head : { ...head, ...lastLink(head), stamp, change_id: randomUUID(), is_checked: 0 };
  }

  return {
    file,
    key,
    // The CLI writes too. A transaction holds the database's lock, which guards the file as well.
    withHead: (change = (head) => head) =>
      db.transaction(() => {
        const stored = db.get(ChainHead, 'SELECT * FROM audit_head');
        const head = change(noteOutsideChange(ChainHead.parse(stored)));
        db.run(
          'UPDATE audit_head SET seq = ?, mac = ?, stamp = ?, problem = ?, change_id = ?, is_checked = ?',
          ...[head.seq, head.mac, head.stamp, head.problem, head.change_id, head.is_checked],
        );
        return head;
      }),
  };
}

/** The head of a file that aipager has just put in the log's place, and knows to be whole. */
export const afterReplacing = (file: string, { seq, mac }: Link): ChainHead => ({
  ...{ seq, mac, stamp: stampOf(file), problem: null },
  ...{ change_id: randomUUID(), is_checked: 1 },
});
