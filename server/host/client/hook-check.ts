import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Server } from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { gateLineCommand, lineTarget, postCommand } from '../../../hook/command.ts';
import { type HookCall, serveHooks } from '../../../hook/endpoint.ts';
import { serveHookLines } from '../../../hook/line-endpoint.ts';
import { findCurl, findSocat } from '../../claude/program.ts';
import { makeFolders, type Paths } from '../../config/paths.ts';
import { Refusal } from '../../contract/errors.ts';

const PING = '{"ping":true}';
const echo = (call: HookCall): void => call.respond({ echo: call.payload });

/** What the command printed as its complaint, or null if the answer came back. */
async function complaintOf(command: string, server: Server, env: NodeJS.ProcessEnv): Promise<string | null> {
  try {
    await once(server, 'listening');
    const child = spawn('/bin/sh', ['-c', command], { env, timeout: 10_000 });
    child.stdin.on('error', () => child.kill()).end(PING);
    const [output, complaint] = await Promise.all([text(child.stdout), text(child.stderr)]);
    return output.trim() === `{"echo":${PING}}` ? null : complaint.trim();
  } finally {
    server.close();
  }
}

/** Runs the hook commands against their endpoints, as Claude Code would. Refuses if no answer comes back. */
export async function checkHookCommand(paths: Paths, env: NodeJS.ProcessEnv = process.env): Promise<void> {
  makeFolders(paths);
  const target = { curl: findCurl(env), socket: path.join(paths.runDir, `${process.pid}.hook`) };
  const ofCurl = await complaintOf(
    postCommand(target, 'hook'),
    serveHooks(target.socket, { hook: echo, status() {} }),
    env,
  );
  if (ofCurl !== null)
    throw new Refusal(
      'failed',
      `${target.curl} cannot post to a unix socket (${ofCurl}). Install curl 7.40 or newer, and not as a snap.`,
    );
  const lines = lineTarget(findSocat(env), path.join(paths.runDir, `${process.pid}.line`));
  if (!lines) return;
  const ofSocat = await complaintOf(gateLineCommand(lines), serveHookLines(lines.socket, echo), env);
  if (ofSocat !== null)
    throw new Refusal(
      'failed',
      `${lines.socat} cannot reach a unix socket (${ofSocat}). Install socat 1.7 or newer, and not as a snap.`,
    );
}
