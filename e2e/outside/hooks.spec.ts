import { execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { test } from '../bot/chat.ts';
import { CLAUDE } from '../harness/machine.ts';
import { bash, expect, until, type World } from '../harness/world.ts';
import { isAlive, outside, plainClaude } from './plain.ts';

const requests = async (world: World) => (await world.api().get('/api/approvals')).approvals;
const request = (world: World, text: string) =>
  until(`a request with ${text}`, async () =>
    (await requests(world)).find((one) => JSON.stringify(one).includes(text)),
  );
const answer = (world: World, { id }, body: object) => world.api().call('POST', `/api/approvals/${id}`, body);
const outcomeOf = (world: World, { id }, result: string) =>
  until(
    `the outcome ${result}`,
    async () => {
      const { outcome } = await world.api().get(`/api/approvals/${id}`);
      return outcome?.result === result && outcome;
    },
    async () => JSON.stringify(await world.api().get(`/api/approvals/${id}`)),
  );

test('requests and answers reach the phone, deny rules apply, nothing is allowed by policy, and the desk may be first', async ({
  world,
  owner,
}) => {
  await world.configure({
    notifications: { hold_seconds: 0 },
    autonomy: { level: 'full' },
    permissions: { allow: ['Bash(touch *)'], deny: ['Bash(echo secret*)'] },
  });
  await world.start();
  expect((await world.cli('outside', 'on')).stdout).toContain('an engaged emergency stop still holds');
  const desk = await plainClaude(world);

  const question = { question: 'Which bird?', header: 'Bird', multiSelect: false };
  const options = ['Heron', 'Crane'].map((label) => ({ label, description: label }));
  world.model.script('Do the work', [
    bash('echo secret'),
    bash('touch phone.txt'),
    bash('touch refused.txt'),
    { tool: 'AskUserQuestion', input: { questions: [{ ...question, options }] } },
    bash('touch desk.txt; until [ -e go ]; do sleep 0.1; done'),
    'All of it is done.',
  ]);
  await desk.submit('Do the work');
  const first = await owner.waitFor('touch phone.txt');
  expect(first.text).toContain('shop (outside aipager)');
  expect(world.exists('phone.txt')).toBe(false);
  await owner.tap(first, 'Allow');
  const second = await request(world, 'refused.txt');
  expect(second.always).toBeUndefined();
  expect((await answer(world, second, { decision: 'deny', message: 'Not that one.' })).status).toBe(200);
  const answers = { 'Which bird?': 'Crane' };
  expect((await answer(world, await request(world, 'Which bird?'), { decision: 'allow', answers })).status).toBe(200);

  const third = await request(world, 'desk.txt');
  await desk.shows('Do you want');
  await desk.confirm('Do you want');
  await until('the command to run', () => world.exists('desk.txt'));
  expect((await answer(world, third, { decision: 'deny' })).body.error.code).toBe('already_answered');
  world.write('go', '');
  expect(await outcomeOf(world, third, 'allowed')).toMatchObject({ by: { via: 'desk' } });
  const final = await owner.waitFor('All of it is done.');
  expect(world.model.results('Do the work').slice(0, 4)).toMatchObject([
    { text: expect.stringContaining('Blocked by aipager') },
    { isError: false },
    { text: expect.stringContaining('Not that one.') },
    { text: expect.stringContaining('Crane') },
  ]);
  expect([world.exists('phone.txt'), world.exists('refused.txt')]).toEqual([true, false]);
  expect(await outcomeOf(world, second, 'denied')).toMatchObject({ by: { via: 'app' } });
  owner.send('Now push it', { replyTo: final });
  await owner.waitFor('nothing can be typed into it');

  world.model.script('One more', [bash('touch no.txt')]);
  await desk.submit('One more');
  const fourth = await request(world, 'no.txt');
  await desk.shows('Do you want');
  const no = /(\d)\. No/.exec(desk.text())[1];
  await until('the No', () => !desk.text().includes('Do you want') || void desk.press(no));
  expect(await outcomeOf(world, fourth, 'denied')).toMatchObject({ by: { via: 'desk' } });

  const reads = ['a', 'b'].map((name) => ({
    tool: 'Read',
    input: { file_path: world.write(path.join(world.root, `${name}.far`), `Contents of ${name}`) },
  }));
  world.model.script('Read both', [{ tools: reads }, 'Both are settled.']);
  await desk.submit('Read both');
  const both = [await request(world, 'a.far'), await request(world, 'b.far')];
  await desk.shows('Do you want');
  expect((await answer(world, both[0], { decision: 'allow' })).status).toBe(200);
  expect((await answer(world, both[1], { decision: 'deny' })).status).toBe(200);
  await desk.shows('Both are settled.');
  // The results come in the order in which the calls ended.
  const read = world.model.results('Read both').sort((a, b) => Number(a.isError) - Number(b.isError));
  expect(read).toMatchObject([
    { isError: false, text: expect.stringContaining('Contents of a') },
    { isError: true, text: expect.stringContaining('The user denied') },
  ]);

  world.model.script('Help out', [bash('touch helper.txt')]);
  const delegation = { description: 'Help', prompt: 'Help out', subagent_type: 'general-purpose' };
  world.model.script('Delegate', [{ tool: 'Agent', input: delegation }, 'Delegated.']);
  await desk.submit('Delegate');
  const fifth = await request(world, 'helper.txt');
  expect(fifth.agent).toBe('general-purpose');
  expect((await answer(world, fifth, { decision: 'allow' })).status).toBe(200);
  await until("the subagent's file", () => world.exists('helper.txt'));
});

test("an editor's request is relayed, a script never waits, and a hosted session is gated once", async ({ world }) => {
  await world.configure({ permissions: { deny: ['Bash(echo secret*)'] } });
  await world.cli('outside', 'on');
  const hosted = await world.session({ name: 'hosted' });
  world.model.script('Hosted work', [bash('touch hosted.txt')]);
  const message = await hosted.send('Hosted work');
  const only = await hosted.request();
  expect(await requests(world)).toHaveLength(1);
  await hosted.allow(only);
  await hosted.turnOf(message);

  const inProject = { cwd: world.project, env: world.env };
  const print = (...args: string[]) => {
    const run = promisify(execFile)(CLAUDE, ['--permission-mode=manual', '-p', ...args], inProject);
    run.child.stdin.end();
    return run;
  };
  world.model.script('Script work', [bash('echo secret'), bash('touch script.txt'), 'Scripted.']);
  expect((await print('Script work')).stdout).toContain('Scripted.');
  expect(world.model.results('Script work')[0].text).toContain('Blocked by aipager');
  expect(world.exists('script.txt')).toBe(false);

  const [{ id: conversationId }] = await until('its transcript', () => {
    const projects = path.join(world.home, '.claude/projects');
    const files = fs.readdirSync(projects, { recursive: true }).filter((name) => String(name).endsWith('.jsonl'));
    const own = files.filter((name) =>
      fs.readFileSync(path.join(projects, String(name)), 'utf8').includes('Hosted work'),
    );
    return own.length > 0 && own.map((name) => ({ id: path.basename(String(name), '.jsonl') }));
  });
  expect((await print('--resume', conversationId, 'A second writer')).stdout).toContain(
    'running under aipager, as hosted',
  );
  expect(JSON.stringify(world.model.requests)).not.toContain('A second writer');

  // As the editors' extensions run it.
  const streams = ['--input-format=stream-json', '--output-format=stream-json', '--verbose'];
  const editor = spawn(CLAUDE, ['--permission-mode=manual', '--permission-prompt-tool=stdio', ...streams], {
    ...inProject,
    env: { ...world.env, CLAUDE_CODE_ENTRYPOINT: 'claude-vscode' },
  });
  editor.stdout.resume();
  world.model.script('Editor work', [
    { tool: 'Write', input: { file_path: `${world.project}/e.txt`, content: 'new\n' } },
  ]);
  editor.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content: 'Editor work' } })}\n`);
  const edit = await request(world, 'e.txt');
  expect(edit.subject).toMatchObject({ kind: 'edit', path: 'e.txt' });
  await outside(world, ({ runsIn, status, can }) => runsIn === 'editor' && status === 'waiting' && can.answer);
  expect((await answer(world, edit, { decision: 'allow' })).status).toBe(200);
  await until('the file', () => world.exists('e.txt'));
});

test('with aipager hung, killed or gone it is plain Claude Code, but for the e-stop; off leaves no trace', async ({
  world,
}) => {
  const heard = path.join(world.root, 'heard');
  const own = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: `cat >> ${heard}` }] }] };
  const text = `\uFEFF${JSON.stringify({ hooks: own, permissions: { allow: ['Bash', 'Write'] } }, null, '\t')}\r\n\r\n`;
  const settings = path.join(world.home, '.claude/settings.json');
  fs.mkdirSync(path.dirname(settings));
  fs.symlinkSync(world.write(path.join(world.home, 'dotfiles/claude.json'), text), settings);
  await world.cli('outside', 'on');
  await world.start();
  const desk = await plainClaude(world);
  let turns = 0;
  /** A large call, which a hook that does not read its input would fail on. */
  async function writes(): Promise<boolean> {
    const file = path.join(world.project, `${++turns}.txt`);
    world.model.script(`Turn ${turns}.`, [
      { tool: 'Write', input: { file_path: file, content: 'x'.repeat(200_000) } },
      `Ended ${turns}.`,
    ]);
    await desk.submit(`Turn ${turns}.`);
    await desk.shows(new RegExp(`Turn ${turns}\\.[^]*(Ended ${turns}\\.|emergency stop)`));
    return fs.existsSync(file);
  }

  world.model.script('Run long', [bash('echo $$ > pid; exec sleep 600'), bash('touch after.txt')]);
  await desk.submit('Run long');
  const pid = await until('the command', () => world.exists('pid') && Number(world.read('pid')));
  await world.api().post('/api/estop');
  await until('the command to be ended', () => !isAlive(pid));
  await desk.shows('emergency stop');
  expect(world.exists('after.txt')).toBe(false);
  expect(fs.readFileSync(heard, 'utf8')).toContain('sleep 600');
  await world.kill();
  expect(await writes()).toBe(false);
  await world.cli('estop', 'resume');
  await desk.submit('/clear');
  await until('the screen to clear', () => !desk.text().includes('emergency stop'));
  expect(await writes()).toBe(true);
  expect(desk.text()).not.toMatch(/hook error|aipager does not/i);

  await world.start();
  process.kill(world.daemon().pid, 'SIGSTOP');
  expect(await writes()).toBe(true);
  await desk.shows('aipager does not answer');
  await world.kill();

  const stateDir = `${world.paths.stateDir}.away`;
  fs.renameSync(world.paths.stateDir, stateDir);
  expect(await writes()).toBe(true);
  expect(desk.text()).not.toMatch(/hook error/i);
  fs.renameSync(stateDir, world.paths.stateDir);

  expect(JSON.parse((await world.cli('outside', 'status', '--json')).stdout)).toMatchObject({ enabled: true });
  await world.cli('outside', 'off');
  expect(fs.readFileSync(settings, 'utf8')).toBe(text);
  expect(fs.lstatSync(settings).isSymbolicLink()).toBe(true);
  expect(fs.existsSync(path.join(world.paths.stateDir, 'outside'))).toBe(false);
});
