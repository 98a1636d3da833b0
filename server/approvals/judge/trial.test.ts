import fs from 'node:fs';
import { expect, test } from 'vitest';
import { OWNER } from '../../access/access.fixture.ts';
import { postureOf } from '../../policy-files/posture.ts';
import { dateOf } from '../../usage/dates.ts';
import { openCore } from '../../wiring/core.fixture.ts';
import { createPolicyJudge } from './policy.ts';
import { bash, openShop, read, write } from './shop.fixture.ts';
import { createTryCall } from './trial.ts';

const CALLS = [
  { tool: 'Bash', input: { command: 'ls' } },
  { tool: 'Bash', input: { command: 'git -C . status' } },
  { tool: 'Bash', input: { command: 'sudo ls' } },
  { tool: 'Read', input: { file_path: 'notes.md' } },
  { tool: 'Read', input: { file_path: '/opt/elsewhere' } },
  { tool: 'AskUserQuestion', input: {} },
];
const off = { sandbox: { mode: 'off' } };
const spend = ({ db }) => db.run('INSERT INTO daily_costs VALUES (?, ?, ?)', dateOf(Date.now()), '/', 2);
const scribble = ({ base }) => fs.writeFileSync(`${base.paths.stateDir}/audit.jsonl`, 'scribble\n');
const turnOf = ({ services }) => ({ role: services.rights.roleOf(OWNER), typedAtDesk: false, estop: false });

test.for([
  ['otp', { security: { ...off, otp: { enabled: true } } }],
  ['otp', { security: { ...off, otp: { enabled: true, gated_actions: ['Bash(git status *)', 'Read(*.md)'] } } }],
  ['audit', { security: { ...off, audit: { enabled: true } } }, scribble],
  ['cost_cap', { security: off, usage: { daily_cap_usd: 1 } }, spend],
])('a trial says what the gate then does, where %s decides', async ([layer, config, prepare]) => {
  const core = openCore(config);
  const { services, project, emit, timeline, records, id, approvals } = core;
  records.update(id, { turn: 'turn:t' });
  prepare?.(core);
  const layers = [];
  for (const [at, call] of CALLS.entries()) {
    const { needsCode, ...tried } = await services.tryCall(call, project, turnOf(core));
    emit({ type: 'tool.requested', turnId: 't', call, cwd: project, callId: `call-${at}`, waitId: `wait-${at}` });
    await expect.poll(() => timeline('tool').length, { timeout: 30_000 }).toBe(at + 1);
    expect(tried).toEqual(timeline('tool').at(-1).decision);
    expect(needsCode).toBe(approvals.open().some((request) => request.id === `wait-${at}` && request.needsCode));
    layers.push(tried.layer);
  }
  expect(layers).toContain(layer);
});

test('a trial is not written to the audit log', async () => {
  const core = openCore({ security: { ...off, audit: { enabled: true } } });
  await core.services.tryCall(CALLS[0], core.project, turnOf(core));
  expect((await core.audit.list(OWNER, { limit: 1 })).entries).toEqual([]);
});

test('nothing is said to run where the sandbox is required and does not work', async () => {
  const { settings, policies, rights, workspace } = openShop({ security: { sandbox: { mode: 'required' } } });
  const state = async () => ({ state: 'unavailable', detail: 'Install bubblewrap.', warnings: [] });
  const policyJudge = createPolicyJudge({ policies, sandbox: { state } });
  const tryCall = createTryCall({
    settings,
    policies,
    policyJudge,
    auditProblem: async () => null,
    applyDailyCap: (same) => same,
  });
  const turn = { role: rights.roles().get('owner'), typedAtDesk: true, estop: false };
  expect(await tryCall(CALLS[3], workspace, turn)).toMatchObject({ verdict: 'deny', remedy: 'Install bubblewrap.' });
});

test.for([
  [write('.npmrc'), 'default', /asks by itself before it changes \.npmrc/],
  [write('.husky/pre-commit'), 'default', /\.husky\/pre-commit/],
  [bash('echo a > .bashrc'), 'default', /may ask by itself before it changes \.bashrc/],
  [bash('sleep 30 &'), 'default', /background/],
  [write('a.txt'), 'plan', /plan mode/],
  [write('a.txt'), 'default', undefined],
  [bash('cat .npmrc 2>&1 && echo "&"'), 'default', undefined],
  [read('a.txt'), 'plan', undefined],
])('an allow of %j in %s mode says whether Claude Code may still ask', async ([call, defaultMode, caveat]) => {
  const { settings, policies, policyJudge, rights, workspace, put } = openShop({ preset: 'yolo', security: off });
  put('.claude/settings.json', { permissions: { defaultMode } });
  const guards = { auditProblem: async () => null, applyDailyCap: (same) => same };
  const turn = { role: rights.roles().get('owner'), typedAtDesk: true, estop: false };
  const tried = await createTryCall({ settings, policies, policyJudge, ...guards })(call, workspace, turn);
  expect([tried.verdict, tried.caveat]).toEqual(['allow', caveat && expect.stringMatching(caveat)]);
});

test('the summary does not say that gated actions run unasked', () => {
  const { settings } = openCore({ preset: 'unattended', security: { otp: { enabled: true } } });
  const { runs, asks } = postureOf(settings.get(), true);
  expect(runs).not.toMatch(/commands|edits/);
  expect(asks).toContain('A one-time code is needed for commands, the web and edits');
});
