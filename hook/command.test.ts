import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { findSocat } from '../server/claude/program.ts';
import { gateLineCommand, hookSettings, lineTarget } from './command.ts';
import { serveHookLines } from './line-endpoint.ts';

const socat = findSocat(process.env);

function scratchSocket(): string {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'hook-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  return path.join(folder, 'é.line');
}

async function listening(server: net.Server): Promise<void> {
  onTestFinished(() => void server.close());
  await once(server, 'listening');
}

function startGate(socket: string, input: string, shell = '/bin/sh') {
  const child = spawn(shell, ['-c', gateLineCommand(lineTarget(socat, socket))], { detached: true });
  child.stdin.on('error', () => {}).end(input);
  const ended = Promise.all([text(child.stdout), once(child, 'exit')]).then(([output, [code]]) => ({ output, code }));
  return { child, ended };
}

const BLOCKED = { output: '', code: 2 };

test('without socat, or with a path that it would misread, every hook is a curl', () => {
  expect(lineTarget(undefined, '/run/a.line')).toBeNull();
  for (const odd of [',', ':', '!!', '"', "'", '\\', '(', ' ']) expect(lineTarget('socat', `/a${odd}b/c`)).toBeNull();
  const target = { curl: 'curl', socket: 'hooks' };
  expect(JSON.stringify(hookSettings(target))).not.toContain('socat');
  const withoutCommands = (hooks) => JSON.stringify(hooks, (key, value) => (key === 'command' ? undefined : value));
  expect(withoutCommands(hookSettings(target, lineTarget('socat', '/a')))).toBe(withoutCommands(hookSettings(target)));
});

test('a payload arrives once and whole, wherever it is cut', async () => {
  const socket = scratchSocket();
  await listening(serveHookLines(socket, (call) => call.respond({ echo: call.payload })));
  const payloads = fc.record({ inner: fc.record({ text: fc.string({ unit: fc.constantFrom(...'}\n\t"\\é😀') }) }) });
  await fc.assert(
    fc.asyncProperty(payloads, fc.integer({ min: 1, max: 9 }), fc.boolean(), async (payload, size, hasNewline) => {
      const bytes = Buffer.from(JSON.stringify(payload) + (hasNewline ? '\n' : ''));
      const connection = net.connect({ path: socket, allowHalfOpen: true });
      let reply = '';
      connection.setEncoding('utf8').on('data', (piece) => (reply += piece));
      const ended = once(connection, 'end');
      for (let at = 0; at < bytes.length - 1; at += size) {
        connection.write(bytes.subarray(at, Math.min(at + size, bytes.length - 1 - Number(hasNewline))));
        await new Promise(setImmediate);
      }
      connection.write(bytes.subarray(bytes.length - 1 - Number(hasNewline)));
      await ended;
      connection.destroy();
      expect(JSON.parse(reply)).toEqual({ echo: payload });
    }),
    { seed: 17, numRuns: 50 },
  );
});

describe.runIf(socat)('the gate through socat', () => {
  test.each(['/bin/sh', '/bin/bash'])('%s passes a large call and its reply unchanged', async (shell) => {
    const socket = scratchSocket();
    await listening(serveHookLines(socket, (call) => call.respond({ echo: call.payload })));
    const payload = { content: '%s \\n $(x) `y` * "é😀"\t}\n\0'.repeat(40_000) };
    const { output, code } = await startGate(socket, `${JSON.stringify(payload)}\n`, shell).ended;
    expect(code).toBe(0);
    expect(JSON.parse(output)).toEqual({ echo: payload });
  });

  test('blocks with no host', async () => {
    expect(await startGate(scratchSocket(), '{}\n').ended).toEqual(BLOCKED);
  });

  test.each(['', '{"hookSpecificOutput":{"permissionDecision":"deny"}', '{}'])(
    'blocks when the host ends after %j',
    async (sent) => {
      const socket = scratchSocket();
      await listening(net.createServer((peer) => peer.once('data', () => peer.end(sent))).listen(socket));
      expect(await startGate(socket, '{}\n').ended).toEqual(BLOCKED);
    },
  );

  test.each(['{"a":\n', '{}\n'])('blocks when the host cannot take %j', async (input) => {
    const socket = scratchSocket();
    await listening(
      serveHookLines(socket, () => {
        throw new Error('This is no hook.');
      }),
    );
    expect(await startGate(socket, input).ended).toEqual(BLOCKED);
  });

  test('a hook that is ended while it waits is abandoned, and one that is answered is not', async () => {
    const socket = scratchSocket();
    const [calls, abandoned] = [new Map(), []];
    await listening(
      serveHookLines(socket, (call) => {
        calls.set(call.payload.name, call);
        call.onAbandoned(() => abandoned.push(call.payload.name));
      }),
    );
    const [answered, ended] = ['answered', 'ended'].map((name) => startGate(socket, JSON.stringify({ name })));
    await vi.waitUntil(() => calls.size === 2, 30_000);
    calls.get('answered').respond({});
    expect((await answered.ended).code).toBe(0);
    process.kill(-ended.child.pid, 'SIGTERM');
    await vi.waitUntil(() => abandoned.length > 0, 30_000);
    expect(abandoned).toEqual(['ended']);
    calls.get('ended').respond({});
  });
});
