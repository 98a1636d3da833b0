import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openShop, read, write } from './shop.fixture.ts';

/** The shop with the worktrees `one` and `two`, and a session in each of the three checkouts. */
async function checkouts(config = {}) {
  const shop = openShop(config);
  const tops = [shop.workspace, ...['one', 'two'].map((name) => `${shop.workspace}/.claude/worktrees/${name}`)];
  for (const top of tops.slice(1)) shop.put(`${top}/.git`, `gitdir: ${shop.workspace}/.git/worktrees/x\n`);
  for (const top of tops) shop.put(`${top}/src/a.ts`);
  return { ...shop, tops, sessions: await Promise.all(tops.map((checkout) => shop.open({ checkout }))) };
}

const place = fc
  .array(fc.constantFrom('src', 'keys', 'vault', 'made', '.env', 'a.ts', 'live.json'), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join('/'));

test('a call gets the same verdict in every checkout, and what is denied in one is denied in all', async () => {
  const { tops, sessions, put, workspace } = await checkouts({
    autonomy: { level: 'full', forbidden_paths: ['~/shop/vault', 'keys'] },
    permissions: { deny: ['Read(.env)', 'Read(~/shop/src/live.json)'], ask: ['Edit(/src/made/**)'] },
  });
  put('.claude/settings.json', { permissions: { deny: ['Edit(/made/**)', `Read(/${workspace}/live.json)`] } });
  const seen = new Set();
  const property = fc.property(place, fc.constantFrom(read, write), (name, call) => {
    const verdicts = sessions.map(({ verdict }, at) => verdict(call(`${tops[at]}/${name}`)));
    expect(new Set(verdicts).size).toBe(1);
    seen.add(verdicts[0]);
    for (const { verdict } of verdicts[0] === 'deny' ? sessions : [])
      for (const top of tops) expect(verdict(call(`${top}/${name}`))).toBe('deny');
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
  expect(seen).toEqual(new Set(['allow', 'ask', 'deny']));
});

test('no level, rule or allowed root lets a session write to another checkout', async () => {
  const { tops, sessions } = await checkouts({
    preset: 'yolo',
    autonomy: { allowed_roots: ['~'] },
    permissions: { allow: ['Edit(~/**)', 'Bash(*)'] },
  });
  for (const [own, { verdict }] of sessions.entries()) {
    for (const [at, top] of tops.entries()) {
      const link = `${tops[own]}/link-${at}`;
      fs.symlinkSync(`${top}/src`, link);
      const calls = [write(`${top}/src/a.ts`), write(`${link}/new`), `echo 1 > ${top}/b`, `cd ${top} && rm src/a.ts`];
      expect(calls.map((call) => verdict(call))).toEqual(calls.map(() => (at === own ? 'allow' : 'deny')));
    }
  }
});

test("the project's allow rules apply in a worktree, and the worktree's own only tighten", async () => {
  const { tops, sessions, put } = await checkouts();
  put('.claude/settings.local.json', { permissions: { allow: ['Bash(make *)', 'Edit(/src/**)'] } });
  put(`${tops[1]}/.claude/settings.json`, { permissions: { allow: ['Bash(cargo *)'], deny: ['Bash(make clean)'] } });
  const calls = ['make all', write(`${tops[1]}/src/a.ts`), 'cargo build', 'make clean'];
  expect(calls.map((call) => sessions[1].verdict(call))).toEqual(['allow', 'allow', 'ask', 'deny']);
});

test('discarding a worktree asks as other lost work does', async () => {
  const { sessions } = await checkouts({ preset: 'unattended', autonomy: { level: 'full' } });
  const exit = (input) => sessions[1].judge({ tool: 'ExitWorktree', input: { action: 'remove', ...input } });
  expect(exit({ discard_changes: true })).toMatchObject({ verdict: 'ask', stake: 'irreversible' });
  expect(exit({})).toMatchObject({ verdict: 'allow' });
});

/** Registers a worktree of the shop, as `git worktree add` does. */
function addWorktree({ put, workspace }, place) {
  const record = `${workspace}/.git/worktrees/${path.basename(place)}`;
  const link = put(`${place}/.git`, `gitdir: ${record}\n`);
  put(`${record}/gitdir`, `${link}\n`);
  return path.dirname(link);
}

test("forbidden paths and deny rules hold in the user's own worktree, from the moment that it is made", async () => {
  const shop = openShop({ autonomy: { forbidden_paths: ['keys'] }, permissions: { deny: ['Read(/db.txt)'] } });
  const { verdict } = await shop.open();
  const verdictsIn = (top) => ['keys/k', 'db.txt', 'a.ts'].map((name) => verdict(read(`${top}/${name}`)));
  expect(verdictsIn(`${shop.workspace}/.worktrees/feat`)).toEqual(['allow', 'allow', 'allow']);
  for (const name of ['feat', 'more'])
    expect(verdictsIn(addWorktree(shop, `.worktrees/${name}`))).toEqual(['deny', 'deny', 'allow']);
  expect((await shop.open()).launch.record.confinement.closed).toContain(`${shop.workspace}/.worktrees/feat/keys`);
});

test.for(['.claude/worktrees/one', '.worktrees/one', '../shop-one'])(
  "a session that is started in %s has the project's denials, and none of its allow rules",
  async (place) => {
    const shop = openShop({ autonomy: { forbidden_paths: ['~/shop/keys'] } });
    const deny = ['Bash(git log *)', 'Read(/db.txt)', 'Read(~/shop/live.json)'];
    shop.put('.claude/settings.local.json', { permissions: { deny, allow: ['Bash(touch *)'] } });
    shop.put('.claude/settings.json', { permissions: { ask: ['Read(notes.md)'] } });
    const top = addWorktree(shop, place);
    const { verdict } = await shop.open({ workspace: top });
    const denied = ['git -C . log -1', ...['db.txt', 'live.json', 'keys/k'].map((name) => read(`${top}/${name}`))];
    expect(denied.map((call) => verdict(call))).toEqual(denied.map(() => 'deny'));
    const others = ['touch a', read(`${top}/notes.md`), read(`${top}/a.ts`)];
    expect(others.map((call) => verdict(call))).toEqual(['ask', 'ask', 'allow']);
  },
);

test("a subfolder has the denials of its repository's local file, whose paths start at the subfolder", async () => {
  const { put, open, workspace } = openShop();
  const deny = ['Bash(git log *)', 'Read(/a.txt)', 'Read(!secret)'];
  put('.claude/settings.local.json', { permissions: { deny, allow: ['Bash(touch *)'] } });
  put('.claude/settings.json', { permissions: { deny: ['Read(b.txt)'] } });
  put('src/.claude/settings.json', { permissions: { deny: ['Read(secret)'] } });
  const { verdict, launch } = await open({ workspace: `${workspace}/src` });
  const calls = [
    'git -C . log -1',
    'touch a',
    ...['a.txt', 'b.txt', 'secret'].map((name) => read(`${workspace}/src/${name}`)),
  ];
  expect(calls.map((call) => verdict(call))).toEqual(['deny', 'ask', 'deny', 'allow', 'deny']);
  expect(launch.record.confinement.exceptions).not.toContain(`${workspace}/src/secret`);
});

test('what a link in a credential folder leads to is forbidden, from the moment that it is made', async () => {
  const { put, open, home } = openShop();
  const [key, other] = [put('~/dotfiles/id_ed25519'), put('~/dotfiles/bashrc')];
  put('~/.ssh/');
  const { verdict } = await open({ workspace: `${home}/dotfiles` });
  expect(verdict(read(key))).toBe('allow');
  fs.symlinkSync(key, `${home}/.ssh/id_ed25519`);
  fs.symlinkSync(put('../../../certificates.pem'), `${home}/.ssh/outside`);
  expect([verdict(read(key)), verdict(`cat ${key}`), verdict(read(other))]).toEqual(['deny', 'deny', 'allow']);
  const { closed } = (await open()).launch.record.confinement;
  expect(closed.filter((file) => file === key || file.endsWith('.pem'))).toEqual([key]);
});
