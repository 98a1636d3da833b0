const ENTITIES = new Map(Object.entries({ lt: '<', gt: '>', amp: '&', quot: '"', apos: "'", nbsp: '\u00a0' }));

/** The lexer decodes numbered entities and leaves named ones to a browser. A rare name stays as it was written. */
export function decodeEntities(text: string): string {
  return text.replace(/&(\w+);/g, (whole, name: string) => ENTITIES.get(name) ?? whole);
}

type Row = { text: string }[];

const letters = (text: string): number => text.replace(/[^\p{L}\p{N}]/gu, '').length;

/** A pipe inside a cell, as in a shell command, makes the row too long, and the lexer drops its end. */
export function losesCells({ header, rows, raw }: { header: Row; rows: Row[]; raw: string }): boolean {
  return letters([header, ...rows].flatMap((row) => row.map(({ text }) => text)).join()) < letters(raw);
}
