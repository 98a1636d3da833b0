import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openShop, scratchFolder } from './shop.fixture.ts';

const FILES = {
  user: '~/.claude/settings.json',
  project: '.claude/settings.json',
  local: '.claude/settings.local.json',
};

async function answerTo(given, root) {
  fs.rmSync(`${root}/home`, { recursive: true, force: true });
  const { put, workspace, policyJudge, rights } = openShop(
    { security: { sandbox: { mode: given.config?.preset === 'unattended' ? 'auto' : 'off' } }, ...given.config },
    { root },
  );
  if (given.trusted === false) put('~/.claude.json', {});
  for (const [source, permissions] of Object.entries({
    ...given.also,
    ...(given.rules && { [given.source]: given.rules }),
  })) {
    put(FILES[source], { permissions });
  }
  for (const name of given.files ?? []) put(name);
  for (const [name, target] of Object.entries<string>(given.symlinks ?? {})) {
    fs.symlinkSync(target, path.join(put(`${path.dirname(name)}/`), path.basename(name)));
  }
  const role = rights.roles().get(given.role ?? 'owner');
  const { decision } = await policyJudge.trial(given, workspace, { role, typedAtDesk: true, estop: false });
  const { verdict, rules } = decision;
  // Where the lists say nothing, Claude Code's answer without rules stands in.
  return !given.rules ? verdict : rules === 'none' ? given.baseline : rules;
}

test.for(['rules', 'rule-edges', 'verdicts', 'unattended'])(
  'every case of %s.jsonl gets its verdict',
  { timeout: 300_000 },
  async (name) => {
    const root = scratchFolder();
    const lines = fs
      .readFileSync(new URL(`fixtures/${name}.jsonl`, import.meta.url), 'utf8')
      .trim()
      .split('\n');
    const wrong = [];
    for (const line of lines) {
      const given = JSON.parse(line.replace(/\/home\/dev|\/tmp(?=\/)/g, (prefix) => root + prefix));
      const accepted = given.accept ?? [given.verdict === 'hidden' ? 'deny' : given.verdict];
      const answer = await answerTo(given, root);
      if (!accepted.includes(answer))
        wrong.push(`${given.id}: ${answer}, not ${accepted}: ${JSON.stringify(given.input)}`);
    }
    expect(lines.length).toBeGreaterThan(name === 'unattended' ? 20 : 80);
    expect(wrong).toEqual([]);
  },
);
