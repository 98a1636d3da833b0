import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { readProc } from '../tracing/table.ts';

/** A process that only sleeps, with the record that Claude Code 2.1.358 keeps of itself in `claudeHome`. */
export async function sleepingClaude(claudeHome: string, cwd: string, fields = {}, env = {}) {
  const child = spawn('/bin/sleep', ['600'], { argv0: 'claude', env });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child, 'spawn');
  const { pid } = child;
  const procStart = readProc(pid, 'stat').split(' ')[21];
  const startedAt = Date.now();
  const record = { pid, sessionId: randomUUID(), cwd, startedAt, procStart, kind: 'interactive', entrypoint: 'cli' };
  function write(change: object): void {
    Object.assign(record, { statusUpdatedAt: Date.now() }, change);
    fs.mkdirSync(path.join(claudeHome, 'sessions'), { recursive: true });
    fs.writeFileSync(path.join(claudeHome, 'sessions', `${pid}.json`), JSON.stringify(record));
  }
  write({ status: 'idle', ...fields });
  return { child, pid, conversationId: record.sessionId, write };
}
