import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SESSION_MARK } from '../../server/claude/group-witness.ts';
import { sleepingClaude } from '../../server/host/outside/claude.fixture.ts';
import { sessionWrittenBy } from './second-writer.ts';

test("arguments for the real program are known to open a session's conversation, unless they fork it", async () => {
  const claudeHome = fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-writer-'));
  onTestFinished(() => fs.rmSync(claudeHome, { recursive: true }));
  const { conversationId } = await sleepingClaude(claudeHome, '/shop', {}, { [SESSION_MARK]: 'abc123' });
  const plain = await sleepingClaude(claudeHome, '/blog');
  const prompt = { type: 'user', cwd: '/shop', entrypoint: 'cli', message: { role: 'user', content: 'Mend it' } };
  fs.mkdirSync(`${claudeHome}/projects/-shop`, { recursive: true });
  fs.writeFileSync(`${claudeHome}/projects/-shop/${conversationId}.jsonl`, `${JSON.stringify(prompt)}\n`);
  const written = (line: string, folder = '/shop') =>
    sessionWrittenBy({ args: line.split(' '), isPrinting: /-c?p/.test(line), folder, claudeHome });

  for (const line of ['--add-dir .. -c', '--continue -p Go', '-cp Go', `-r ${conversationId} -p Go`])
    expect(await written(line), line).toBe('abc123');
  for (const line of ['-p Go', '-p -- -c', '-c --fork-session', '--resume', `--resume ${plain.conversationId}`])
    expect(await written(line), line).toBeUndefined();
  expect(await written('-c', '/blog')).toBeUndefined();
});
