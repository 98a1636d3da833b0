import { createHmac } from 'node:crypto';
import { AuditEntry } from '../../contract/guards.ts';
import { parseJson } from '../../store/json.ts';
import { seqOf } from './log-file.ts';
import { type Sliced, visitBatches } from './slices.ts';

/** An entry's place in the chain. The link before the first entry is `START`. */
export type Link = { seq: number; mac: string };
export const START: Link = { seq: 0, mac: '' };

/** The MAC covers the line's own bytes up to here, so no edit can hide in how JSON is written. */
const MAC_SUFFIX = /,"mac":"([0-9a-f]{64})"\}$/;
const ANCHOR = /^\{"expired":(\d+),"last":"([0-9a-f]{64})"/;

const macOf = (key: string, previous: Link, body: string): string =>
  createHmac('sha256', key).update(previous.mac).update(body).digest('hex');

export function signEntry(key: string, previous: Link, entry: Omit<AuditEntry, 'seq'>): { line: string; link: Link } {
  const seq = previous.seq + 1;
  const body = JSON.stringify({ seq, ...entry }).slice(0, -1);
  const mac = macOf(key, previous, body);
  return { line: `${body},"mac":"${mac}"}\n`, link: { seq, mac } };
}

/** The first line of a log whose older entries have expired. It is signed, so that nobody else can drop entries. */
export function signAnchor(key: string, { seq, mac }: Link): string {
  const body = `{"expired":${seq},"last":"${mac}"`;
  return `${body},"mac":"${macOf(key, START, body)}"}\n`;
}

/** The link that a line claims to be. */
export const linkOf = (line: string): Link => ({ seq: seqOf(line), mac: MAC_SUFFIX.exec(line)?.[1] ?? '' });

/** Whether the line was signed as the next after this link. */
export function follows(key: string, previous: Link, line: string): boolean {
  const suffix = MAC_SUFFIX.exec(line);
  return macOf(key, previous, line.slice(0, suffix?.index)) === suffix?.[1];
}

/** The last expired entry, if this line is a true anchor. */
export function anchorOf(key: string, line: string): Link | null {
  const [, seq, mac] = ANCHOR.exec(line) ?? [];
  return mac && follows(key, START, line) ? { seq: Number(seq), mac } : null;
}

/** `expired` counts the entries before the first that the log still has. */
export type ChainCheck = { expired: number; problem: string | null };

/** Checks every line's MAC. `head` is the last entry known to have been written; a crash may leave later ones. */
export function* verifyChain(key: string, batches: Iterable<string[]>, head: Link): Sliced<ChainCheck> {
  const found: ChainCheck = { expired: 0, problem: null };
  let last = START;
  yield* visitBatches(batches, (line) => {
    const anchor = last === START ? anchorOf(key, line) : null;
    if (anchor) found.expired = anchor.seq;
    else if (!follows(key, last, line)) found.problem = describeMismatch(last.seq + 1, line);
    last = anchor ?? { seq: last.seq + 1, mac: line.slice(-66, -2) };
    if (last.seq === head.seq && last.mac !== head.mac) found.problem ??= 'It was replaced by another log.';
    return found.problem !== null;
  });
  if (last.seq < head.seq) found.problem ??= `It was cut off: it has ${last.seq} of ${head.seq} entries.`;
  return found;
}

function describeMismatch(seq: number, line: string): string {
  if (line.endsWith('\r')) return `Entry ${seq} was saved again with Windows line ends.`;
  if (line.startsWith('\ufeff')) return `Entry ${seq} was saved again with a byte order mark.`;
  if (ANCHOR.test(line)) return 'The note of expired entries was edited or moved, or audit.key has changed.';
  const found = parseJson(AuditEntry, line)?.seq ?? seq;
  if (found === 1 && seq === 1) return 'Entry 1 was edited, or audit.key is not the key that it was written with.';
  if (found === seq) return `Entry ${seq} was edited.`;
  return `Entry ${seq} was removed or moved: entry ${found} is in its place.`;
}
