import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { hostPathsOf } from '../../server/host/paths.ts';
import type { World } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';

/** One turn's hook events, as Claude Code 2.1.358 sent them. */
const RECORDED = JSON.parse(fs.readFileSync(new URL('fixtures/turn.json', import.meta.url), 'utf8'));

/** Fifty real Claude Codes would measure the machine. This draws their input box, and the benchmark sends their hooks. */
const QUIET_CLAUDE = `#!/bin/sh
[ "$1" = --version ] && exec echo 2.1.358
printf '\\033]0;◐ Working\\007──────────\\r\\n❯ \\r\\n──────────\\r\\n'
`;

export type Replayed = Awaited<ReturnType<typeof replayedSession>>;

/** `rest` is the command that it then runs. */
export async function useQuietClaude(world: World, rest = 'exec cat >/dev/null'): Promise<void> {
  const program = world.write(`${world.root}/quiet-claude`, `${QUIET_CLAUDE}${rest}\n`);
  fs.chmodSync(program, 0o755);
  await world.configure({ claude: { path: program }, notifications: { answers: false } });
}

/** A session with a real host, whose hook traffic the caller sends. */
export async function replayedSession(world: World, start = () => world.session({ ready: false })) {
  const session = await start();
  const socketPath = hostPathsOf(world.paths, session.id).hooks;
  await until('its host', () => fs.existsSync(socketPath));
  let prompt_id = randomUUID();

  /** Sends a recorded event on a connection of its own, as curl does, and resolves with the reply. */
  const post = (name: string, fields = {}) =>
    new Promise((resolve, reject) => {
      http
        .request({ socketPath, method: 'POST', path: '/hook', agent: false }, (reply) => resolve(json(reply)))
        .on('error', reject)
        .end(JSON.stringify({ ...RECORDED[name], cwd: world.project, prompt_id, ...fields }));
    });

  /** A line of text and one tool call. Returns the milliseconds that the gate took. */
  async function step(fields = {}): Promise<number> {
    const call = { tool_use_id: `toolu_${randomUUID()}`, ...fields };
    await post('MessageDisplay', { message_id: randomUUID() });
    const start = performance.now();
    const { hookSpecificOutput } = await post('PreToolUse', call);
    const took = performance.now() - start;
    if (hookSpecificOutput.permissionDecision !== 'allow') throw new Error(JSON.stringify(hookSpecificOutput));
    await post('PostToolUse', call);
    await post('PostToolBatch', { tool_calls: [{ ...RECORDED.PostToolBatch.tool_calls[0], ...call }] });
    return took;
  }

  await post('SessionStart', { session_id: randomUUID() });
  return {
    ...session,
    post,
    step,
    beginTurn() {
      prompt_id = randomUUID();
      return post('UserPromptSubmit');
    },
  };
}
