import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readSpool } from './client/socket.ts';
import { createJournal } from './journal.ts';

const YES = { type: 'settled', wait: 'w', how: 'desk_yes' };
const LARGE = { type: 'shell', text: 'é'.repeat(50_000) };

function openJournal() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const spool = path.join(folder, 'spool');
  const journal = createJournal(spool, () => {});
  journal.reserve();
  return { journal, spool, spooled: () => readSpool({ spool }).map(({ event }) => event) };
}

test('a short spool replaces all of a longer one', () => {
  const { journal, spooled } = openJournal();
  const { seq } = journal.add(LARGE);
  journal.spool();
  expect(spooled()).toEqual([LARGE]);
  journal.acknowledge(seq);
  journal.spool(YES);
  expect(spooled()).toEqual([YES]);
});

test('the answer is kept alone where the events before it find no room', () => {
  const { journal, spool, spooled } = openJournal();
  const room = fs.statSync(spool).size;
  const write = fs.writeFileSync;
  const fullDisk = vi.spyOn(fs, 'writeFileSync').mockImplementation((file, text, options) => {
    write(file, Buffer.from(text).subarray(0, room), options);
    if (Buffer.byteLength(text) > room) throw new Error('ENOSPC');
  });
  onTestFinished(() => fullDisk.mockRestore());
  journal.add(LARGE);
  journal.spool(YES);
  expect(spooled()).toEqual([YES]);
});
