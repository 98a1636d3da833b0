import fs from 'node:fs';
import { orNull } from '../../contract/errors.ts';

/** About 200 entries, which take a millisecond or two to check or search. */
const CHUNK = 64 * 1024;
const PROBE = 4096;
const NEWLINE = 10;

/** Differs after any write to the file. Empty when no file can be reached there. */
export function stampOf(file: string): string {
  const stat = orNull(() => fs.statSync(file, { bigint: true }));
  return stat ? `${stat.ino} ${stat.size} ${stat.ctimeNs}` : '';
}

/** On disk when it returns. A write that fails leaves no part of the line behind. */
export function appendLine(file: string, line: string): void {
  const fd = fs.openSync(file, 'a+', 0o600);
  const { size } = fs.fstatSync(fd);
  try {
    // An editor or a power cut may have left the last line open.
    const last = Buffer.of(NEWLINE);
    if (size > 0) fs.readSync(fd, last, 0, 1, size - 1);
    fs.writeFileSync(fd, last[0] === NEWLINE ? line : `\n${line}`);
    fs.fdatasyncSync(fd);
  } catch (error) {
    fs.ftruncateSync(fd, size);
    throw error;
  } finally {
    fs.closeSync(fd);
  }
}

/** Gives the work the file's descriptor and size, and closes it afterwards. A missing file has no lines. */
function* withFile<Item>(file: string, work: (fd: number, size: number) => Generator<Item>): Generator<Item> {
  if (!fs.existsSync(file)) return;
  const fd = fs.openSync(file, 'r');
  try {
    yield* work(fd, fs.fstatSync(fd).size);
  } finally {
    fs.closeSync(fd);
  }
}

function readBytes(fd: number, from: number, to: number): Buffer {
  const bytes = Buffer.allocUnsafe(to - from);
  return bytes.subarray(0, fs.readSync(fd, bytes, 0, bytes.length, from));
}

/** The lines up to the byte `end`, in batches of one chunk. */
export const readLines = (file: string, end: number): Generator<string[]> =>
  withFile(file, function* (fd) {
    let rest: Buffer[] = [];
    for (let at = 0; at < end; at += CHUNK) {
      const chunk = readBytes(fd, at, Math.min(at + CHUNK, end));
      const cut = at + CHUNK >= end ? chunk.length : chunk.lastIndexOf(NEWLINE) + 1;
      const text = cut > 0 ? Buffer.concat([...rest, chunk.subarray(0, cut)]).toString() : '';
      rest = cut > 0 ? [chunk.subarray(cut)] : [...rest, chunk];
      yield text ? (text.endsWith('\n') ? text.slice(0, -1) : text).split('\n') : [];
    }
  });

/** The lines before the byte `end`, the last first, in batches of one chunk. Empty ones are left out. */
export const readLinesBackwards = (file: string, end = Number.POSITIVE_INFINITY): Generator<string[]> =>
  withFile(file, function* (fd, size) {
    let rest: Buffer[] = [];
    for (let at = Math.min(end, size); at > 0; at -= CHUNK) {
      const chunk = readBytes(fd, Math.max(0, at - CHUNK), at);
      const cut = at <= CHUNK ? 0 : chunk.indexOf(NEWLINE);
      const text = cut >= 0 ? Buffer.concat([chunk.subarray(cut), ...rest]).toString() : '';
      rest = cut >= 0 ? [chunk.subarray(0, cut)] : [chunk, ...rest];
      yield text.split('\n').filter(Boolean).reverse();
    }
  });

/** The last lines before the byte `end`, the last first. */
export function lastLines(file: string, count: number, end?: number): string[] {
  const lines: string[] = [];
  for (const batch of readLinesBackwards(file, end)) if (lines.push(...batch.slice(0, count)) >= count) break;
  return lines.slice(0, count);
}

/** Where the first line that starts at or after this byte starts. */
function nextLineStart(fd: number, size: number, from: number): number {
  for (let at = from - 1; at >= 0 && at < size; at += PROBE) {
    const found = readBytes(fd, at, at + PROBE).indexOf(NEWLINE);
    if (found >= 0) return at + found + 1;
  }
  return from === 0 ? 0 : size;
}

/** Where entry `seq`, or the first after it, starts. It bisects the file, which is right only while that is in order. */
export function offsetOf(file: string, seq: number): number {
  const [offset = 0] = withFile(file, function* (fd, size) {
    let [low, high] = [0, size];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const start = nextLineStart(fd, size, middle);
      if (start >= size || seqOf(readBytes(fd, start, start + 32).toString()) >= seq) high = middle;
      else low = start + 1;
    }
    yield nextLineStart(fd, size, low);
  });
  return offset;
}

/** The number that a line starts with, or 0. */
export const seqOf = (line: string): number => Number(/^\{"seq":(\d+)/.exec(line)?.[1] ?? 0);

export const sizeOf = (file: string): number => orNull(() => fs.statSync(file).size) ?? 0;
