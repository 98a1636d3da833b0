import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { addLine, removeLine, withLine, withoutLine } from './startup-file.ts';

const COMMAND = 'if [ -r ~/é ]; then . ~/é; fi';
const piece = fc.constantFrom('\n', '\r\n', '\r', '\\', 'alias l=ls', '# aipager', '\xef\xbb\xbf', '\xe9', ' ');
const text = fc.array(piece).map((pieces) => pieces.join(''));

function scratch(): string {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'startup-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

test('the undo gives back every file byte for byte, and no file where there was none', () => {
  fc.assert(
    fc.property(fc.option(text), (before) => {
      expect(withoutLine(withLine(before, COMMAND))).toBe(before);
    }),
    { seed: 16, numRuns: 3000 },
  );
});

test('what was added after our line stays, on a line of its own', () => {
  expect(withoutLine(`${withLine('a', COMMAND)}b\n`)).toBe('a\nb\n');
  expect(withoutLine(`${withLine(null, COMMAND)}b\n`)).toBe('b\n');
});

test('the line follows the line ends of its file, and is still found when an editor has changed them', () => {
  expect(withLine('a\r\n', 'x; fi')).toBe('a\r\nx; fi # aipager shell\r\n');
  expect(withoutLine(withLine('a\n', COMMAND).replaceAll('\n', '\r\n'))).toBe('a\r\n');
});

test('a linked file stays linked, with its mode, and gets the line once', () => {
  const folder = scratch();
  const [link, target] = [`${folder}/.zshrc`, `${folder}/dotfile`];
  const bytes = Buffer.from('# caf\xe9', 'latin1');
  fs.writeFileSync(target, bytes, { mode: 0o640 });
  fs.symlinkSync(target, link);
  for (const command of ['if old; then :; fi', COMMAND, COMMAND]) addLine(link, command);
  expect(fs.readFileSync(target, 'utf8').split('\n').slice(1)).toEqual([
    `${COMMAND} # aipager shell, new line end`,
    '',
  ]);
  expect([removeLine(link), removeLine(link)]).toEqual([true, false]);
  expect([fs.readlinkSync(link), fs.readFileSync(target), fs.statSync(target).mode & 0o777]).toEqual([
    target,
    bytes,
    0o640,
  ]);
});

test('a link to a missing file is left as it was', () => {
  const folder = scratch();
  fs.symlinkSync(`${folder}/missing`, `${folder}/.bashrc`);
  addLine(`${folder}/.bashrc`, COMMAND);
  removeLine(`${folder}/.bashrc`);
  expect(fs.readdirSync(folder)).toEqual(['.bashrc']);
});
