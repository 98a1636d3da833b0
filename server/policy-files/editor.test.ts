import { expect, test } from 'vitest';
import { ADMIN, OWNER, openAccess } from '../access/access.fixture.ts';
import { Refusal } from '../contract/errors.ts';
import { createPolicyEditor } from './editor.ts';
import { createPolicies } from './policies.ts';

function openEditor(config, state = 'on') {
  const access = openAccess(config);
  const verify = (_, code) => {
    if (code !== 'right') throw new Refusal('forbidden', 'Wrong code.');
  };
  const editor = createPolicyEditor({
    ...{ ...access, policies: createPolicies(access, {}), codes: { verify } },
    ...{ sandboxState: async () => ({ state, warnings: [] }), projects: () => [], suggestions: () => [] },
  });
  return { ...access, editor };
}

test('an owner switches to unattended, past keys that would undo it, and back', async () => {
  const autonomy = { block_high_risk_commands: true, forbidden_paths: ['keys'] };
  const { editor, settings, audited } = openEditor({ autonomy });
  await expect(editor.changePreset(ADMIN, { preset: 'unattended' })).rejects.toMatchObject({ code: 'forbidden' });
  await editor.changePreset(OWNER, { preset: 'unattended' });
  expect(settings.get().autonomy).toMatchObject({ block_high_risk_commands: false, forbidden_paths: ['keys'] });
  expect((await editor.view(OWNER)).offeredPreset).toBe('laptop');
  await editor.changePreset(OWNER, { preset: 'laptop' });
  expect(settings.get().autonomy).toMatchObject({ block_high_risk_commands: true, auto_allow_sandboxed: false });
  expect(audited.map(({ detail }) => detail.preset)).toEqual(['unattended', 'laptop']);
});

test.for([
  [{ preset: 'production' }, 'on'],
  [{ autonomy: { level: 'read_only' } }, 'on'],
  [{}, 'unavailable'],
])('unattended is neither offered nor taken with %o and the sandbox %s', async ([config, state]) => {
  const { editor } = openEditor(config, state);
  expect((await editor.view(OWNER)).offeredPreset).toBeNull();
  await expect(editor.changePreset(OWNER, { preset: 'unattended' })).rejects.toMatchObject({ code: 'conflict' });
});

test('with one-time codes on, switching to unattended needs one', async () => {
  const { editor, settings } = openEditor({ security: { otp: { enabled: true } } });
  await expect(editor.changePreset(OWNER, { preset: 'unattended' })).rejects.toThrow('Wrong code');
  expect(settings.get().preset).toBe('laptop');
  await editor.changePreset(OWNER, { preset: 'unattended', code: 'right' });
  expect(settings.get().preset).toBe('unattended');
});

test('useless rules that are stored still load, are reported and can be removed, and only new ones are refused', async () => {
  const { editor, settings } = openEditor({
    permissions: { deny: ['.env', '*.pem'] },
    roles: { intern: { extends: 'developer', ask: ['Bassh(make *)'] } },
    security: {
      sandbox: { allowed_domains: ['*.com'] },
      otp: { gated_actions: ['Write(src/**)', 'browser', 'Bash(make *)'] },
    },
  });
  expect((await editor.view(OWNER)).findings).toMatchObject([
    { rule: '.env', meant: ['Read(.env)'] },
    { rule: '*.pem', message: expect.stringContaining('Did you mean Read(*.pem)?') },
    { rule: 'Bassh(make *)', source: 'the intern role' },
    { rule: '*.com', kind: 'broad_host' },
    { rule: 'Write(src/**)', message: expect.stringContaining('no code is asked') },
  ]);
  const deny = (text) => ({ list: 'deny', text });
  const change = (more) => editor.changeRules(OWNER, { scope: 'config', add: [], ...more });
  expect(() => change({ add: [deny('Read(a)'), deny('Bassh(git push *)')] })).toThrow(
    expect.objectContaining({ code: 'bad_input', meant: ['Bash(git push *)'] }),
  );
  change({ remove: deny('.env'), add: [deny('Read(.env)')] });
  change({ remove: deny('*.pem') });
  expect(settings.get().permissions.deny).toEqual(['Read(.env)']);
});

test('a broad host is saved with a warning', () => {
  const { editor, settings } = openEditor({});
  const warningFor = (domain) => editor.changeSandbox(OWNER, { domain, allowed: true }).warning;
  expect([warningFor('*.com'), warningFor('*.example.com')]).toEqual([expect.stringContaining('anyone'), undefined]);
  expect(settings.get().security.sandbox.allowed_domains).toEqual(['*.com', '*.example.com']);
  const add = [{ list: 'allow', text: 'WebFetch(domain:*.io)' }];
  expect(editor.changeRules(OWNER, { scope: 'config', add }).warning).toContain('*.io');
});

test('a rule that lint would report is saved with that warning', () => {
  const { editor } = openEditor({});
  const warningFor = (text) => editor.changeRules(OWNER, { scope: 'config', add: [{ list: 'deny', text }] }).warning;
  expect(warningFor('Read(/home/dev/shop/.env)')).toContain('write Read(//home/dev/shop/.env)');
  expect(warningFor('Read(.env)')).toBeUndefined();
});
