import fs from 'node:fs';
import { expect, test } from 'vitest';
import { OWNER } from '../../access/access.fixture.ts';
import { openCore } from '../../wiring/core.fixture.ts';

const ACTOR = { ...OWNER, via: 'app' };

function openTurn(config = {}) {
  const core = openCore(config);
  core.emit({ type: 'turn.started', turnId: 't', prompt: 'Build it', origin: { kind: 'desk' } });
  /** Sends a correction, and lets a step end. */
  function steer() {
    const message = core.sending.send(ACTOR, core.id, { text: 'Use tabs', steer: true });
    const call = { tool: 'Read', input: {} };
    core.emit({ type: 'tool.finished', turnId: 't', waitId: 'w', callId: 'c', call, outcome: 'done', output: '' });
    return message;
  }
  return { ...core, steer, view: () => core.sessions.get(ACTOR, core.id) };
}

test("the only owner's phone steers a turn from the desk, and one of two owners' does not", () => {
  const alone = openTurn();
  alone.steer();
  expect(alone.typed).toMatchObject([{ text: 'Use tabs', into: 't' }]);

  const owners = [OWNER, { id: 2002, name: 'Sam' }].map(({ id, name }) => ({ id, name, role: 'owner' }));
  const shared = openTurn({ telegram: { allowed_users: owners } });
  shared.steer();
  expect(shared.typed).toEqual([]);
  expect(shared.view().hold).toContain("someone else's");
});

test('under a host from before the upgrade a correction waits for the end of the turn, and says so', () => {
  const { state, steer, typed, view, emit } = openTurn();
  state.steers = undefined;
  steer();
  expect(typed).toEqual([]);
  expect(view()).toMatchObject({ turn: { steerableBy: [] }, hold: expect.stringContaining('older aipager') });
  state.phase = 'idle';
  emit({ type: 'state.changed' });
  expect(typed).toMatchObject([{ text: 'Use tabs', into: undefined }]);
});

test('corrections that were typed together and came too late for their turn all move to the next', () => {
  const { steer, sending, id, emit, timeline } = openTurn();
  const first = sending.send(ACTOR, id, { text: 'Use spaces', steer: true });
  steer();
  emit({
    type: 'turn.started',
    turnId: 't',
    prompt: 'Use spaces\n\nUse tabs',
    origin: { kind: 'message', messageId: first.id },
  });
  emit({ type: 'turn.finished', turnId: 't', answer: 'Built.' });
  emit({ type: 'turn.finished', turnId: 'next', answer: 'Changed.' });
  const shown = timeline().filter(({ type }) => type === 'message' || type === 'turn');
  expect(shown.slice(0, 4).map(({ text, turnId, steer }) => [text ?? turnId, steer])).toEqual([
    ['Build it', undefined],
    ['t', undefined],
    ['Use spaces', undefined],
    ['Use tabs', undefined],
  ]);
});

test('corrections that were typed together all move to where the transcript says that Claude read them', () => {
  const { steer, sending, id, emit, home, timeline } = openTurn();
  const transcript = `${home}/conversation.jsonl`;
  emit({ type: 'conversation.started', id: 'c', transcript });
  const first = sending.send(ACTOR, id, { text: 'Use spaces', steer: true });
  steer();
  const prompt = 'Use spaces\n\nUse tabs';
  emit({ type: 'turn.started', turnId: 't', prompt, origin: { kind: 'message', messageId: first.id } });
  const reply = (text: string) => ({ type: 'assistant', message: { id: text, content: [{ type: 'text', text }] } });
  const lines = [
    { type: 'user', promptId: 't', message: { content: 'Build it' } },
    reply('Built.'),
    { type: 'user', promptId: 'next', message: { content: prompt } },
    reply('Changed.'),
  ];
  const timestamp = new Date(Date.now() + 1000);
  fs.writeFileSync(
    transcript,
    lines.map((line, at) => `${JSON.stringify({ ...line, uuid: `${at}`, timestamp })}\n`).join(''),
  );
  emit({ type: 'agent.exited', exit: null, isLate: false });
  const shown = timeline().filter(({ type }) => type === 'message' || type === 'reply');
  expect(shown.map(({ text, steer }) => [text, steer])).toEqual(
    ['Build it', 'Built.', 'Use spaces', 'Use tabs', 'Changed.'].map((text) => [text, undefined]),
  );
});

test('a correction counts as read though the transcript tells of it before its hook is heard', () => {
  const { steer, emit, home, timeline } = openTurn();
  const transcript = `${home}/conversation.jsonl`;
  emit({ type: 'conversation.started', id: 'c', transcript });
  const { id: messageId } = steer();
  const attachment = { type: 'queued_command', commandMode: 'prompt', prompt: 'Use tabs' };
  const lines = [
    { type: 'user', promptId: 't', message: { content: 'Build it' } },
    { type: 'attachment', attachment },
  ];
  const timestamp = new Date(Date.now() - 60_000);
  fs.writeFileSync(transcript, lines.map((line) => `${JSON.stringify({ ...line, timestamp })}\n`).join(''));
  emit({ type: 'transcript.grew' });
  emit({ type: 'turn.started', turnId: 't', prompt: 'Use tabs', origin: { kind: 'message', messageId } });
  emit({ type: 'agent.exited', exit: null, isLate: false });
  expect(timeline('message').find((one) => one.messageId === messageId)).toMatchObject({ state: 'delivered' });
});

test("a correction that the user's own hook refuses is not shown as delivered", () => {
  const { steer, emit, home, timeline } = openTurn();
  const transcript = `${home}/conversation.jsonl`;
  emit({ type: 'conversation.started', id: 'c', transcript });
  const { id } = steer();
  emit({ type: 'turn.started', turnId: 't', prompt: 'Use tabs', origin: { kind: 'message', messageId: id } });
  const timestamp = new Date(Date.now() + 1000);
  fs.writeFileSync(
    transcript,
    `${JSON.stringify({ type: 'system', timestamp, content: 'UserPromptSubmit operation blocked by hook:' })}\n`,
  );
  emit({ type: 'agent.exited', exit: null, isLate: false });
  expect(timeline('message')[1]).toMatchObject({ state: 'failed', error: expect.stringContaining('refused') });
});

test('a correction that Claude has not read holds the queue through a moment of rest, and fails with the session', () => {
  const { steer, emit, state, sending, id, typed, timeline } = openTurn();
  const { id: messageId } = steer();
  emit({ type: 'turn.started', turnId: 't', prompt: 'Use tabs', origin: { kind: 'message', messageId } });
  sending.send(ACTOR, id, { text: 'Next' });
  emit({ type: 'turn.finished', turnId: 't', answer: 'Built.' });
  state.phase = 'idle';
  emit({ type: 'state.changed' });
  expect(typed.map(({ text }) => text)).toEqual(['Use tabs']);
  emit({ type: 'agent.exited', exit: null, isLate: false });
  expect(timeline('message').find((one) => one.messageId === messageId)).toMatchObject({ state: 'failed' });
});
