import { isPath } from './randomness.ts';
import type { Span } from './span.ts';

const HEADER = /-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d{1,3}/g;
/** A piece of a key's body, the footer, or the escape between two lines of a key inside JSON. */
const PIECE = /\\[nr]|-----END |[A-Za-z0-9/][A-Za-z0-9+/]*={0,2}/g;
/** What may lie between two lines of the body: line numbers, a diff's signs, an encrypted key's header fields. */
const GAP = 120;
const LINE = 32;

/** Finds each line of a key's body apart, so that whatever else stands between header and footer stays in view. */
export function findPrivateKeys(text: string, found: Span[]): void {
  let reached = 0;
  for (const { 0: header, index } of text.matchAll(HEADER)) {
    reached = readBody(text, Math.max(reached, index + header.length), index + header.length, found);
  }
}

function readBody(text: string, from: number, headerEnd: number, found: Span[]): number {
  let lastEnd = Math.max(headerEnd, found.at(-1)?.end === from ? from : 0);
  let short: Span[] = [];
  PIECE.lastIndex = from;
  for (let match = PIECE.exec(text); match; match = PIECE.exec(text)) {
    const { 0: piece, index: start } = match;
    const end = start + piece.length;
    if (start - lastEnd > GAP) return start;
    if (piece === '-----END ') {
      // The body's last line may be short. Among several short pieces, the others are line numbers or words.
      if (lastEnd > headerEnd) found.push(...short.filter((span) => isLastLine(text.slice(span.start, span.end))));
      return end;
    }
    if (piece.length >= LINE && !isPath(piece)) {
      found.push({ start, end });
      lastEnd = end;
      short = [];
    } else if (!piece.startsWith('\\')) short.push({ start, end });
  }
  return text.length;
}

const isLastLine = (piece: string): boolean =>
  piece.endsWith('=') || (piece.length >= 4 && /[A-Z]/.test(piece) && !isPath(piece));
