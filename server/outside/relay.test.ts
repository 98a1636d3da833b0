import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { OWNER } from '../access/access.fixture.ts';
import { sleepingClaude } from '../host/outside/claude.fixture.ts';
import { outsideReply } from '../host/outside/driver.ts';
import { outsidePlaces } from '../host/outside/installation.ts';
import { openCore } from '../wiring/core.fixture.ts';

const ADMIN = { id: 2002, name: 'Ada', via: 'app' } as const;
const eventually = <Found>(check: () => Found) => vi.waitFor(check, { timeout: 30_000 });

/** The real core, and a session outside whose hooks, record and transcript the test supplies. */
async function outside(config = {}) {
  const members = [
    { id: OWNER.id, role: 'owner' },
    { id: ADMIN.id, role: 'admin' },
  ];
  const core = openCore({ telegram: { allowed_users: members }, ...config });
  fs.mkdirSync(core.base.paths.runDir, { recursive: true });
  core.outside.listen(() => false);
  const claude = await sleepingClaude(path.join(core.home, '.claude'), core.project, { status: 'busy' });
  const transcript = path.join(core.home, 'transcript.jsonl');

  async function hook(name: string, fields: object) {
    const socketPath = outsidePlaces(core.base.paths).socket;
    const common = {
      session_id: claude.conversationId,
      transcript_path: transcript,
      cwd: core.project,
      prompt_id: 't',
    };
    const request = http.request({ socketPath, method: 'POST', path: `/hook?pid=${claude.pid}`, agent: false });
    const [response] = await once(
      request.end(JSON.stringify({ hook_event_name: name, ...common, ...fields })),
      'response',
    );
    return JSON.parse(await text(response));
  }
  const gate = (input: object, tool = 'Bash') =>
    hook('PreToolUse', { tool_name: tool, tool_input: input, tool_use_id: 'call' });
  async function ask(command: string) {
    await gate({ command });
    claude.write({ status: 'waiting' });
    const reply = hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command } });
    await eventually(() => expect(core.approvals.open()).toHaveLength(1));
    const { id } = core.approvals.open()[0];
    return { id, reply, outcome: () => core.approvals.peek(id).outcome };
  }
  function writeResult(content: string, isError: boolean): void {
    const message = { content: [{ type: 'tool_result', tool_use_id: 'call', content, is_error: isError }] };
    fs.appendFileSync(transcript, `${JSON.stringify({ type: 'user', timestamp: new Date(), message })}\n`);
  }
  return { ...core, claude, hook, gate, ask, writeResult };
}

test('only what is forbidden by name is denied, whatever the autonomy, and nothing is allowed', async () => {
  const permissions = { allow: ['Bash(ls)'], ask: ['Bash(git push *)'], deny: ['Read(.env)'] };
  const { gate, home } = await outside({ permissions, autonomy: { level: 'read_only' } });
  for (const command of ['ls', 'git push --force', `rm -r ${home}/elsewhere`, 'sudo make install'])
    expect(await gate({ command }), command).toEqual({});
  expect(await gate({ file_path: `${home}/notes.txt`, content: '' }, 'Write')).toEqual({});
  for (const command of ['cat .env', 'cat ~/.ssh/id_ed25519', 'aipager estop resume'])
    expect((await gate({ command })).hookSpecificOutput?.permissionDecision, command).toBe('deny');
});

test("the driver passes on no allow but a person's, and none at the gate", () => {
  const call = { tool: 'Bash', input: { command: 'ls' } };
  expect(outsideReply({ type: 'dialog.opened', call }, { decision: 'allow' })).toEqual({});
  expect(outsideReply({ type: 'tool.requested', call }, { decision: 'allow', byPerson: true })).toEqual({});
  expect(outsideReply({ type: 'tool.requested', call }, { decision: 'ask', reason: '' })).toEqual({});
});

test('an answer is for owners, for once, and confirmed only when the dialog has gone', async () => {
  const { ask, approvals, claude } = await outside();
  const { id, reply, outcome } = await ask('touch a');
  expect(approvals.pending(ADMIN)).toEqual([]);
  await expect(approvals.answer(ADMIN, id, { decision: 'allow' })).rejects.toThrow('Only an owner');
  const always = { rules: ['Bash(touch a)'], scope: 'project' } as const;
  await expect(approvals.answer(OWNER, id, { decision: 'allow', always })).rejects.toThrow('only be allowed once');
  const answered = approvals.answer(OWNER, id, { decision: 'allow' });
  expect((await reply).hookSpecificOutput.decision).toEqual({ behavior: 'allow' });
  expect(outcome()).toBeNull();
  claude.write({ status: 'busy' });
  expect((await answered).outcome).toMatchObject({ result: 'allowed', by: { id: OWNER.id } });
});

test('a denial that lost the race to a Yes at the desk is never confirmed, and the result says who won', async () => {
  const { ask, approvals, claude, writeResult } = await outside();
  const { id, reply, outcome } = await ask('touch a');
  const answered = approvals.answer(OWNER, id, { decision: 'deny' });
  await reply;
  claude.write({ status: 'busy' });
  await answered.catch(() => null);
  await eventually(() => expect(outcome()).not.toBeNull());
  expect(outcome()).toMatchObject({ result: 'withdrawn', note: 'It was answered in Claude Code itself.' });
  writeResult('Exit code 1', true);
  await eventually(() => expect(outcome()).toMatchObject({ result: 'allowed', by: { via: 'desk' } }));
});

test('after an answer at the desk the phone is too late', async () => {
  const { ask, approvals, claude, outside: sessions } = await outside();
  const { id, reply, outcome } = await ask('touch a');
  claude.write({ status: 'busy' });
  await expect(approvals.answer(OWNER, id, { decision: 'allow' })).rejects.toThrow('answered in Claude Code itself');
  expect([await reply, outcome().result]).toEqual([{}, 'withdrawn']);
  expect(await sessions.list.list(OWNER)).toMatchObject([{ status: 'working', can: { type: false, confine: false } }]);
});

test('the e-stop denies a request that waits, and the death of the process withdraws one', async () => {
  const { ask, services, claude } = await outside();
  const first = await ask('touch a');
  await services.estop.engage(OWNER);
  expect((await first.reply).hookSpecificOutput.decision.behavior).toBe('deny');
  claude.write({ status: 'busy' });
  await eventually(() => expect(first.outcome()?.result).toBe('denied'));
  services.estop.resume(OWNER);
  const second = await ask('touch b');
  claude.child.kill('SIGKILL');
  await eventually(() => expect(second.outcome()).toMatchObject({ result: 'withdrawn', note: 'The session ended.' }));
});

test('an action that needs a one-time code is not allowed from the phone without one', async () => {
  const { ask, approvals } = await outside({ security: { otp: { enabled: true, gated_actions: ['shell'] } } });
  const { id, outcome } = await ask('touch a');
  expect(approvals.card(OWNER, id).needsCode).toBe(true);
  await expect(approvals.answer(OWNER, id, { decision: 'allow' })).rejects.toThrow(/code|authenticator/);
  expect(outcome()).toBeNull();
});

test('an answer that a Stop hook turned down does not reach the chat', async () => {
  const { hook, claude, chat } = await outside();
  await hook('Stop', { last_assistant_message: 'Done, I think.' });
  await hook('Stop', { last_assistant_message: 'Done, with the tests.' });
  claude.write({ status: 'idle' });
  await eventually(() => expect(chat).toMatchObject([{ type: 'answer', text: 'Done, with the tests.' }]));
});
