import fs from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { codeOf } from '../../e2e/harness/authenticator.ts';
import { CLI, OWNER } from '../access/access.fixture.ts';
import { openGuards } from './guards.fixture.ts';
import { makeCredentials } from './leaks/credentials.fixture.ts';

const VERDICTS = ['allow', 'ask', 'deny'];
const SHELL = { tool: 'Bash', input: { command: 'npm test' } };
const judged = (verdict, risk = 'medium') => ({ verdict, risk, layer: 'rules', reason: 'A rule.', rules: 'none' });
const during = (call, more = {}) => ({
  call,
  sessionId: 'one',
  matchesRule: (rule) => rule === call.tool,
  authors: [OWNER],
  ...more,
});

test('no setting of the guards loosens a verdict, and a code is only ever asked with a question', () => {
  const { applyGuards, settings } = openGuards();
  const cases = fc.record({
    verdict: fc.constantFrom(...VERDICTS),
    risk: fc.constantFrom('low', 'medium', 'high'),
    tool: fc.constantFrom('Bash', 'Read', 'Edit', 'WebFetch', 'constructor'),
    warning: fc.constantFrom(null, 'Seen.'),
  });
  for (const action of ['off', 'warn', 'ask', 'block']) {
    for (const enabled of [false, true]) {
      settings.edit({ set: ['security'], value: { injection_guard: { action }, otp: { enabled } } });
      const property = fc.property(cases, ({ verdict, risk, tool, warning }) => {
        const { decision, needsCode } = applyGuards(judged(verdict, risk), during({ tool, input: {} }, { warning }));
        expect(VERDICTS.indexOf(decision.verdict)).toBeGreaterThanOrEqual(VERDICTS.indexOf(verdict));
        expect(needsCode && decision.verdict !== 'ask').toBe(false);
      });
      fc.assert(property, { seed: 1 });
    }
  }
});

test.each([
  ['warn', 'allow'],
  ['ask', 'ask'],
  ['block', 'deny'],
])('in a marked turn, %s makes an allowed call above low risk %s', (action, verdict) => {
  const { applyGuards } = openGuards({ injection_guard: { action } });
  const marked = during(SHELL, { warning: 'Seen.' });
  expect(applyGuards(judged('allow'), marked).decision.verdict).toBe(verdict);
  expect(applyGuards(judged('allow', 'low'), marked).decision.verdict).toBe('allow');
  expect(applyGuards(judged('allow'), during(SHELL)).decision.verdict).toBe('allow');
});

test.each([
  ['shell', ['Bash', 'Monitor']],
  ['file_write', ['Write', 'Edit', 'NotebookEdit']],
  ['browser', ['WebFetch', 'WebSearch', 'mcp__playwright__browser_click']],
  ['Read', ['Read']],
])('the gated action %s covers %j, even when allowed', (action, covered) => {
  const { applyGuards } = openGuards({ otp: { enabled: true, gated_actions: [action] } });
  const tools = 'Bash Monitor Write Edit NotebookEdit WebFetch WebSearch mcp__playwright__browser_click Read Agent';
  const asked = tools.split(' ').filter((tool) => {
    const input = tool === 'Monitor' ? { command: 'tail -f log' } : {};
    return applyGuards(judged('allow', 'low'), during({ tool, input })).needsCode;
  });
  expect(asked).toEqual(covered);
});

test('grace never covers leaving the sandbox', () => {
  const { applyGuards, codes } = openGuards({ otp: { enabled: true, grace_minutes: 15 } });
  codes.verify(OWNER, codeOf(codes.enroll(CLI).secret), { sessionId: 'one' });
  const outside = { ...SHELL, input: { ...SHELL.input, dangerouslyDisableSandbox: true } };
  expect(applyGuards(judged('allow'), during(SHELL)).needsCode).toBe(false);
  expect(applyGuards(judged('allow'), during(outside)).needsCode).toBe(true);
});

test("the audit log gets each decision with its author, and neither a secret nor a file's content", async () => {
  const { applyGuards, audit } = openGuards({ audit: { enabled: true } });
  const { text } = makeCredentials().find(({ family }) => family === 'GitHub');
  applyGuards(judged('deny'), during({ tool: 'Bash', input: { command: `deploy ${text}` } }));
  applyGuards(judged('allow'), during({ tool: 'Write', input: { file_path: '/shop/a', content: 'private words' } }));
  expect((await audit.list(CLI, { limit: 5 })).entries).toMatchObject([
    { action: 'call.allow', actor: { id: OWNER.id }, sessionId: 'one', detail: { subject: '/shop/a' } },
    { action: 'call.deny', detail: { subject: 'deploy [REDACTED]' } },
  ]);
  expect(fs.readFileSync((await audit.verify(CLI)).file, 'utf8')).not.toContain('private words');
});

test('the log says what became of a call: once when it is judged again, and denied while the log is damaged', async () => {
  const { applyGuards, audit, actions } = openGuards({ audit: { enabled: true } });
  for (const isRepeat of [false, true]) applyGuards(judged('ask'), during(SHELL, { isRepeat }));
  fs.appendFileSync((await audit.verify(CLI)).file, 'scribble\n');
  expect(applyGuards(judged('allow'), during(SHELL, { isRepeat: true })).decision.verdict).toBe('deny');
  expect(await actions()).toEqual(['call.ask', 'call.deny']);
});

test('the first call after a full disk has room again is allowed, and the log marks the gap', async () => {
  const { applyGuards, audit, actions } = openGuards({ audit: { enabled: true } });
  applyGuards(judged('ask'), during(SHELL));
  vi.useFakeTimers({ toFake: ['Date'] });
  const fullDisk = vi.spyOn(fs, 'writeFileSync').mockImplementation(() => {
    throw new Error('ENOSPC');
  });
  onTestFinished(() => {
    vi.useRealTimers();
    fullDisk.mockRestore();
  });
  expect(applyGuards(judged('allow'), during(SHELL)).decision.verdict).toBe('deny');
  vi.setSystemTime(Date.now() + 1000);
  expect(audit.damage()).toContain('cannot be written');

  fullDisk.mockRestore();
  vi.setSystemTime(Date.now() + 1000);
  expect(applyGuards(judged('allow'), during(SHELL)).decision.verdict).toBe('allow');
  expect(await actions()).toEqual(['call.ask', 'audit.resumed', 'call.allow']);
  expect(await audit.verify(CLI)).toMatchObject({ ok: true });
});

test('while the audit log cannot be written every call is denied, and no longer', async () => {
  const { applyGuards, audit } = openGuards({ audit: { enabled: true } });
  const { file } = await audit.verify(CLI);
  fs.mkdirSync(file);
  expect(applyGuards(judged('allow', 'low'), during(SHELL)).decision).toMatchObject({
    verdict: 'deny',
    layer: 'audit',
    remedy: expect.stringContaining('cannot be written'),
  });
  fs.rmdirSync(file);
  expect(applyGuards(judged('allow'), during(SHELL)).decision.verdict).toBe('allow');
});
