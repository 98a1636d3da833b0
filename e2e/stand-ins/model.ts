import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export type Use = { tool: string; input: Record<string, unknown> };
export type ToolResult = { text: string; isError: boolean };

/** One reply of the model. Text may come in pieces; a promise among them holds the stream until it settles. */
export type Move = {
  text?: string | (string | Promise<unknown>)[];
  tool?: string;
  input?: Record<string, unknown>;
  /** Several calls in one reply. */
  tools?: Use[];
  /** Answer with this HTTP status instead. */
  error?: number;
  /** How many tokens of output the reply is billed for. */
  tokens?: number;
};

/** A subscription's two windows: the share of each that is used, and when it is reset, in epoch milliseconds. */
export type Quota = Record<'fiveHour' | 'sevenDay', { used: number; resetsAt: number }>;

/** Why a request got no reply: a window is used up, or the HTTP status of an error. */
export type Refusal = 'quota' | number;

/** The window that is used up, if one is. */
const spentWindow = (quota: Quota) =>
  (['sevenDay', 'fiveHour'] as const).find((name) => quota[name].used >= 1 && quota[name].resetsAt > Date.now());

function quotaHeaders(quota: Quota): Record<string, string | number> {
  const spent = spentWindow(quota);
  const seconds = (name: keyof Quota) => Math.ceil(quota[name].resetsAt / 1000);
  const fields = {
    status: spent ? 'rejected' : 'allowed',
    reset: seconds(spent ?? 'fiveHour'),
    'representative-claim': spent === 'sevenDay' ? 'seven_day' : 'five_hour',
    '5h-utilization': quota.fiveHour.used,
    '5h-reset': seconds('fiveHour'),
    '7d-utilization': quota.sevenDay.used,
    '7d-reset': seconds('sevenDay'),
    ...(spent && { 'overage-status': 'rejected' }),
  };
  return Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [`anthropic-ratelimit-unified-${key}`, value]),
  );
}

/** A string is a final answer. A function sees the results of the turn's calls so far, and may wait. */
export type Step =
  string | Move | ((turn: { results: ToolResult[]; seen: string }) => Promise<string | Move> | string | Move);

export const bash = (command: string, more = {}): Move => ({ tool: 'Bash', input: { command, ...more } });

const blocksOf = (message) =>
  typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;
const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((block) => block.text ?? '').join('\n');

/**
 * A scripted Messages API. A script is played when its prompt is part of the latest words that a user, or the
 * parent of a subagent, wrote. Anything else, and the step after a script's last, is answered with "Done.".
 */
export async function startModel() {
  const scripts = new Map<string, Step[]>();
  const results = new Map<string, ToolResult[]>();
  const requests = [];
  const faults: number[] = [];
  let unscripted = 'Done.';
  let quota: Quota | undefined;
  let watcher: (request, refusal?: Refusal) => void = () => {};

  /** One without tools is an errand of Claude Code's own, and may come at any time. */
  const lastRequest = () => requests.findLast(({ tools }) => tools?.length);

  function locate(messages) {
    for (let at = messages.length - 1; at >= 0; at--) {
      if (messages[at].role !== 'user') continue;
      const words = blocksOf(messages[at]).filter(
        (block) => block.type === 'text' && !/^\s*<system-reminder>(?![\s\S]*<task-notification>)/.test(block.text),
      );
      const { text = '' } = words.at(-1) ?? {};
      // A task's notification quotes the call that launched it, and a request to compact replays no script.
      const isNotification = text.includes('<task-notification>');
      const prompt = [...scripts.keys()]
        .sort((a, b) => b.length - a.length)
        .find((known) => text.includes(known) && known.includes('task-notification') === isNotification);
      if (/summary of the conversation|summarize the conversation/i.test(text) && text.length > 1500) return null;
      if (prompt !== undefined) return { prompt, after: messages.slice(at + 1) };
      if (words.length > 0 && !blocksOf(messages[at]).some((block) => block.type === 'tool_result')) return null;
    }
    return null;
  }

  async function nextMove(request): Promise<Move> {
    // Requests without tools are Claude Code's own errands, such as a title for the conversation.
    const found = request.tools?.length ? locate(request.messages) : null;
    if (!found) return { text: request.tools?.length ? unscripted : 'Done.' };
    const soFar = found.after
      .flatMap(blocksOf)
      .filter((block) => block.type === 'tool_result')
      .map((block) => ({ text: textOf(block.content), isError: block.is_error === true }));
    results.set(found.prompt, soFar);
    const step = scripts.get(found.prompt)[found.after.filter(({ role }) => role === 'assistant').length] ?? 'Done.';
    const move = typeof step === 'function' ? await step({ results: soFar, seen: JSON.stringify(found.after) }) : step;
    return typeof move === 'string' ? { text: move } : move;
  }

  const server = http.createServer(async (incoming, response) => {
    const request = await json(incoming).catch(() => null);
    const send = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (!incoming.url.startsWith('/v1/messages') || !request) return send(404, {});
    if (incoming.url.includes('count_tokens')) return send(200, { input_tokens: 1 });
    requests.push(request);
    if (quota) {
      if (quota.fiveHour.resetsAt <= Date.now()) quota.fiveHour = { used: 0, resetsAt: Date.now() + 5 * 3_600_000 };
      for (const [name, value] of Object.entries(quotaHeaders(quota))) response.setHeader(name, value);
      if (spentWindow(quota)) {
        watcher(request, 'quota');
        return send(429, { type: 'error', error: { type: 'rate_limit_error', message: 'The quota is used up.' } });
      }
    }
    const move = faults.length > 0 && request.tools?.length ? { error: faults.shift() } : await nextMove(request);
    watcher(request, move.error);
    if (move.error) {
      return send(move.error, { type: 'error', error: { type: 'api_error', message: 'The scripted model failed.' } });
    }
    await answer(request, move, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    script: (prompt: string, steps: Step[]) => void scripts.set(prompt, steps),
    /** What the model has been told of the calls of that prompt's latest turn. */
    results: (prompt: string): ToolResult[] => results.get(prompt) ?? [],
    /** Every request body, oldest first. */
    requests,
    lastRequest,
    /** The texts that users wrote, as the latest request with tools holds them. */
    prompts: (): string[] =>
      (lastRequest()?.messages ?? [])
        .filter(({ role }) => role === 'user')
        .flatMap(blocksOf)
        .filter((block) => block.type === 'text' && !block.text.includes('<system-reminder>'))
        .map((block) => block.text),
    /** Changes the answer to prompts that have no script. */
    otherwise(text: string) {
      unscripted = text;
    },
    /** Answers as to a subscriber from now on, and refuses every request while a window is used up. */
    setQuota(next: Quota) {
      quota = next;
    },
    /** Tells of each request as it is answered or refused. */
    watch(listener: typeof watcher) {
      watcher = listener;
    },
    failNext: (status: number) => void faults.push(status),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
export type Model = Awaited<ReturnType<typeof startModel>>;

async function answer(request, move: Move, response: http.ServerResponse) {
  const pieces = move.text === undefined ? [] : [move.text].flat();
  const uses = (move.tools ?? (move.tool ? [move] : [])).map(({ tool, input = {} }) => ({
    type: 'tool_use',
    id: `toolu_${randomUUID().replaceAll('-', '').slice(0, 12)}`,
    name: tool,
    input,
  }));
  const stop_reason = uses.length > 0 ? 'tool_use' : 'end_turn';
  const usage = { input_tokens: Math.ceil(JSON.stringify(request).length / 4), output_tokens: move.tokens ?? 50 };
  const head = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model: request.model, usage };
  if (!request.stream) {
    const text = pieces.filter((piece) => typeof piece === 'string').join('');
    response.setHeader('content-type', 'application/json');
    return response.end(
      JSON.stringify({ ...head, stop_reason, content: [...(text ? [{ type: 'text', text }] : []), ...uses] }),
    );
  }
  response.setHeader('content-type', 'text/event-stream');
  const emit = (type, fields = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  emit('message_start', { message: { ...head, content: [], stop_reason: null } });
  let index = 0;
  if (pieces.length > 0) {
    emit('content_block_start', { index, content_block: { type: 'text', text: '' } });
    for (const piece of pieces) {
      if (typeof piece === 'string') emit('content_block_delta', { index, delta: { type: 'text_delta', text: piece } });
      else await piece;
    }
    emit('content_block_stop', { index: index++ });
  }
  for (const use of uses) {
    emit('content_block_start', { index, content_block: { ...use, input: {} } });
    emit('content_block_delta', {
      index,
      delta: { type: 'input_json_delta', partial_json: JSON.stringify(use.input) },
    });
    emit('content_block_stop', { index: index++ });
  }
  emit('message_delta', { delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } });
  emit('message_stop');
  response.end();
}
