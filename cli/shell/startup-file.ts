import fs from 'node:fs';
import path from 'node:path';
import { orNull } from '../../server/contract/errors.ts';

/** It ends the line, so that a carriage return after it is part of a comment. */
const MARK = '# aipager shell';
/** What else had to be added. The line says so itself, so that it can be undone with no other record. */
const NEW_FILE = ', new file';
const NEW_LINE_END = ', new line end';
const OUR_LINE = new RegExp(`(?<=^|\\n)[^\\n]*; (?:fi|end) ${MARK}(${NEW_FILE}|${NEW_LINE_END})? *(?:\\r?\\n|$)`);

/** A character for each byte, so that whatever encoding the file has comes back as it was. */
const readBytes = (file: string): string | null => (fs.existsSync(file) ? fs.readFileSync(file, 'latin1') : null);
const lineEndOf = (text: string): string => (text.match(/\r?\n/)?.[0] === '\r\n' ? '\r\n' : '\n');

export const markedLine = (command: string): string => `${command} ${MARK}`;

/** The file's text with our line at its end. Null is no file. */
export function withLine(text: string | null, command: string): string {
  const line = markedLine(Buffer.from(command).toString('latin1'));
  if (text === null) return `${line}${NEW_FILE}\n`;
  const end = lineEndOf(text);
  // After a backslash, the last line would go on in ours.
  const isOpen = /([^\n]|\\\r?\n)$/.test(text);
  return isOpen ? `${text}${end}${line}${NEW_LINE_END}${end}` : `${text}${line}${end}`;
}

/** The text as it was before `withLine`, with whatever has been written around our line since. */
export function withoutLine(text: string): string | null {
  const found = OUR_LINE.exec(text);
  if (!found) return text;
  const [line, added] = found;
  const [before, after] = [text.slice(0, found.index), text.slice(found.index + line.length)];
  if (added === NEW_FILE && !before && !after) return null;
  const end = lineEndOf(line);
  const closesLast = added === NEW_LINE_END && !after && before.endsWith(end);
  return withoutLine(closesLast ? before.slice(0, -end.length) : before + after);
}

export const hasLine = (file: string): boolean => OUR_LINE.test(orNull(() => readBytes(file)) ?? '');

/** Does nothing if the file has that very line, wherever the user has moved it. */
export function addLine(file: string, command: string): void {
  if (readBytes(file)?.includes(markedLine(Buffer.from(command).toString('latin1')))) return;
  removeLine(file);
  const before = readBytes(file);
  const added = withLine(before, command).slice(before?.length);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    fs.appendFileSync(file, added, 'latin1');
  } catch (error) {
    // Half a line, as on a full disk, would be a syntax error in every new shell.
    orNull(() => fs.truncateSync(file, before?.length));
    throw error;
  }
}

/** Writes in place, so that links, the owner and the mode stay. Says whether there was a line. */
export function removeLine(file: string): boolean {
  const before = readBytes(file);
  const after = before && withoutLine(before);
  if (after === before) return false;
  if (after === null) fs.rmSync(fs.realpathSync(file));
  else {
    fs.writeFileSync(file, after, { encoding: 'latin1', flag: 'r+' });
    fs.truncateSync(file, after.length);
  }
  return true;
}
