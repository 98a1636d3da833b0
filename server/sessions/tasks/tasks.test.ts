import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OWNER } from '../../access/access.fixture.ts';
import { openCore } from '../../wiring/core.fixture.ts';

const ACTOR = { ...OWNER, via: 'app' };

function openTasks() {
  const core = openCore({ autonomy: { level: 'full' } });
  const request = (callId, call, more = {}) =>
    core.emit({
      type: 'tool.requested',
      turnId: 't',
      waitId: callId,
      callId,
      call,
      cwd: core.project,
      planning: false,
      ...more,
    });
  const finish = (callId, call, more) =>
    core.emit({ type: 'tool.finished', turnId: 't', callId, call, outcome: 'done', output: '', result: {}, ...more });
  const find = (id) => core.listTasks(ACTOR, core.id).find((task) => task.id === id);
  return { ...core, request, finish, find };
}
const READ = { tool: 'Read', input: { file_path: 'README.md' } };

test("a subagent's line follows it, in whatever order its launch and its end are told", () => {
  const { emit, request, finish, find, timeline } = openTasks();
  const call = { tool: 'Agent', input: { description: 'Errand' } };
  let agents = 0;
  const orders = fc.shuffledSubarray(['started', 'returned', 'ended', 'notified'], { minLength: 4 });
  fc.assert(
    fc.property(orders, fc.constantFrom('done', 'failed'), (order, outcome) => {
      fc.pre(order.indexOf('started') < Math.min(order.indexOf('ended'), order.indexOf('notified')));
      const id = `agent-${++agents}`;
      const origin = { kind: 'task', taskId: id, callId: id, outcome, summary: 'Report', report: 'Report' };
      const report = {
        started: () => emit({ type: 'task.started', agentId: id }),
        returned: () => finish(id, call, { startedAgentId: id, startedTask: { id, kind: 'subagent' } }),
        ended: () => emit({ type: 'task.ended', agentId: id, outcome, report: 'Report' }),
        notified: () => emit({ type: 'turn.started', turnId: 't', prompt: '', origin }),
      };
      const line = () => timeline('tool').find(({ toolUseId }) => toolUseId === id);
      request(id, call);
      for (const [at, step] of order.entries()) {
        report[step]();
        if (!order.slice(0, at + 1).some((one) => one === 'ended' || one === 'notified'))
          expect(line().state).toBe('running');
      }
      expect(line()).toMatchObject({ state: outcome, output: 'Report' });
      expect(find(id)).toMatchObject({ state: outcome, title: 'Errand' });
    }),
    { seed: 2, numRuns: 40 },
  );
});

test('a task that Claude Code no longer lists has ended in an unknown way, and one that only it knows is added', () => {
  const { emit, request, finish, find, timeline } = openTasks();
  const call = { tool: 'Bash', input: { command: 'ls' } };
  request('call', call);
  finish('call', call, { startedTask: { id: 'gone', kind: 'shell' } });
  emit({
    type: 'turn.finished',
    turnId: 't',
    answer: '',
    runningTasks: [{ id: 'new', kind: 'shell', title: 'npm start' }],
  });
  expect([find('gone').state, find('new').state, timeline('tool')[0].state]).toEqual(['unknown', 'running', 'unknown']);
  emit({ type: 'agent.exited', exit: null, isLate: false });
  expect(find('new').state).toBe('stopped');
});

test("a Stop reaches what a subagent started and a workflow's later subagents, until one is sent back to work", () => {
  const { emit, request, finish, find, stopping, id, answers, agent } = openTasks();
  finish('flow', { tool: 'Workflow', input: {} }, { startedTask: { id: 'flow', kind: 'workflow' } });
  emit({ type: 'task.started', agentId: 'early' });
  finish(
    'serve',
    { tool: 'Bash', input: { command: 'npm start' } },
    { agentId: 'early', startedTask: { id: 'server', kind: 'shell' } },
  );
  stopping.stopTask(ACTOR, id, 'flow');
  expect(agent.killCommands).toHaveBeenCalledWith(id, [{ command: 'npm start', taskId: 'server' }]);
  emit({ type: 'task.started', agentId: 'late' });
  for (const agentId of ['early', 'late']) request(agentId, READ, { agentId });
  expect(answers.slice(-2)).toMatchObject([
    { decision: 'deny', endsTurn: true },
    { decision: 'deny', endsTurn: true },
  ]);

  emit({ type: 'task.ended', agentId: 'early', outcome: 'done', report: '' });
  expect(find('early')).toMatchObject({ state: 'stopped', stoppedBy: OWNER.name });
  emit({ type: 'task.started', agentId: 'early' });
  request('again', READ, { agentId: 'early' });
  expect(answers.at(-1)).toMatchObject({ waitId: 'again', decision: 'allow' });
});

test("a link in place of a shell's output is not followed", () => {
  const { finish, find, home } = openTasks();
  fs.mkdirSync(`${home}/private`);
  fs.writeFileSync(`${home}/private/out`, 'words');
  fs.symlinkSync(`${home}/private/out`, `${home}/file-link`);
  fs.symlinkSync(`${home}/private`, `${home}/folder-link`);
  const outputs = ['private/out', 'file-link', 'folder-link/out'].map((id) => {
    finish(
      id,
      { tool: 'Bash', input: { command: 'ls' } },
      { startedTask: { id, kind: 'shell', outputFile: `${home}/${id}` } },
    );
    return find(id).output;
  });
  expect(outputs).toEqual(['words', '', '']);
});

test.each([[[]], [[{ id: 'shell', kind: 'shell', title: 'sleep 5' }]]])(
  'a shell that began just as its turn was stopped is shown as it really ended, with %j listed meanwhile',
  (runningTasks) => {
    const { emit, request, find, timeline } = openTasks();
    request('call', { tool: 'Bash', input: { command: 'sleep 5', run_in_background: true } });
    emit({ type: 'turn.interrupted' });
    emit({ type: 'turn.finished', turnId: 'next', answer: '', runningTasks });
    expect(timeline('tool')).toMatchObject([{ state: 'interrupted' }]);
    const origin = { kind: 'task', taskId: 'shell', callId: 'call', outcome: 'failed', summary: 'It failed.' };
    emit({ type: 'turn.started', turnId: 'news', prompt: '', origin });
    expect(timeline('tool')).toMatchObject([{ state: 'failed', taskId: 'shell' }]);
    expect(find('shell')).toMatchObject({ state: 'failed', title: 'sleep 5' });
  },
);
