import type { Hunk } from '../../server/contract/diff.ts';

export type Row = {
  kind: 'same' | 'added' | 'removed';
  /** In the old file for a removed line, and otherwise in the new one. */
  number: number;
  /** Without its byte order mark and carriage return. */
  text: string;
  /** What else differs about the line, and cannot be seen. */
  tags: string[];
};

/** Unchanged lines that are not shown, by their numbers in the new file. */
export type Gap = { first: number; last: number };

export type Block = { rows: Row[] } | { gap: Gap };

/** Unchanged lines that the reader asked for, by number. */
export type Revealed = ReadonlyMap<number, string>;

const NO_NEWLINE = 'no final newline';

/** Runs of adjacent lines and the gaps between them. The gap at the end needs the new file's `lineCount`. */
export function layOut(hunks: Hunk[], revealed: Revealed, lineCount = 0): Block[] {
  const blocks: Block[] = [];
  let next = 1;

  function add(row: Row): void {
    const last = blocks.at(-1);
    if (last && 'rows' in last) last.rows.push(row);
    else blocks.push({ rows: [row] });
  }

  function fillUpTo(end: number): void {
    for (; next < end; next++) {
      const text = revealed.get(next);
      const last = blocks.at(-1);
      if (text !== undefined) add({ kind: 'same', number: next, text, tags: [] });
      else if (last && 'gap' in last) last.gap.last = next;
      else blocks.push({ gap: { first: next, last: next } });
    }
  }

  for (const { oldStart, newStart, lines } of hunks) {
    fillUpTo(newStart);
    let old = oldStart;
    for (const [at, line] of lines.entries()) {
      const rest = { text: line.slice(1), tags: lines[at + 1]?.startsWith('\\') ? [NO_NEWLINE] : [] };
      if (line[0] === '-') add({ kind: 'removed', number: old, ...rest });
      else if (line[0] !== '\\') add({ kind: line[0] === '+' ? 'added' : 'same', number: next++, ...rest });
      if (line[0] === '-' || line[0] === ' ') old++;
    }
  }
  fillUpTo(lineCount + 1);
  tagEndings(blocks.flatMap((block) => ('rows' in block ? block.rows : [])));
  return blocks;
}

/** A file that has CRLF throughout reads like any other. Where endings differ, each CRLF is named. */
function tagEndings(rows: Row[]): void {
  const isMixed = rows.some(({ text, tags }) => !text.endsWith('\r') && !tags.includes(NO_NEWLINE));
  for (const row of rows) {
    if (row.text.endsWith('\r') && !row.tags.includes(NO_NEWLINE)) {
      row.text = row.text.slice(0, -1);
      if (isMixed) row.tags.push('CRLF');
    }
    if (row.number === 1 && row.text.startsWith('\ufeff')) {
      row.text = row.text.slice(1);
      if (row.kind !== 'same') row.tags.push('BOM');
    }
  }
}
