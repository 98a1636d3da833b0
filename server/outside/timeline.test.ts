import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readTimeline } from './timeline.ts';

/** Recorded from Claude Code 2.1.358: a command, and then one that goes on in the background. */
const RECORDED = fs.readFileSync(new URL('./transcript.fixture.jsonl', import.meta.url), 'utf8');
const linesUntil = (text: string) => RECORDED.slice(0, RECORDED.indexOf('\n', RECORDED.indexOf(text)) + 1);

function read(text: string, state = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-timeline-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const transcript = path.join(folder, 'conversation.jsonl');
  fs.writeFileSync(transcript, text);
  const source = { conversationId: 'c', cwd: '/home/dev/shop', status: 'idle', transcript, ...state };
  return (before?: number) => readTimeline(source, (words) => words, before);
}

test('prompts, calls and replies come in order, and a launch is not shown as a success', () => {
  const text = linesUntil('ok two');
  expect(read(text, { hasBackgroundCommand: true })().events).toMatchObject([
    { type: 'message', text: 'first job' },
    { type: 'tool', summary: 'touch a; sleep 3', state: 'done' },
    { type: 'reply', text: 'ok one' },
    { type: 'message', text: 'bg job' },
    { type: 'tool', summary: 'sleep 777', state: 'running' },
    { type: 'reply', text: 'ok two' },
  ]);
  expect(read(text)().events[4]).toMatchObject({ state: 'unknown' });
});

test.each([
  ['waiting', 'asked'],
  ['working', 'running'],
  ['idle', 'unknown'],
])('a call without a result, while the session is %s, is %s', (status, state) => {
  expect(read(`${linesUntil('touch a')}{"type":"us`, { status })().events.at(-1)).toMatchObject({ state });
});

test('the pages of a long transcript have each event once, with the results that lie on the next page', () => {
  const turn = linesUntil('ok one');
  const page = read(turn.repeat(600));
  const all = [];
  for (let more = true; more; ) {
    const found = page(all[0]?.position);
    all.unshift(...found.events);
    more = found.more;
  }
  expect(all.map(({ type, state }) => `${type} ${state}`)).toEqual(
    Array(600).fill(['message delivered', 'tool done', 'reply undefined']).flat(),
  );
});
