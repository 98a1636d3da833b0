import * as z from 'zod';
import { Payload, type PayloadOf } from '../../hook/payloads.ts';
import type { Task } from '../contract/tasks.ts';
import type { AgentEvent, PromptOrigin } from './events.ts';
import { readForm } from './forms.ts';
import { readNotification } from './notifications.ts';
import { withoutPasteTags } from './terminal/typing.ts';
import { imagesIn, readsAsRefusal, resultText, startedAgentId, startedTask, stoppedTaskId } from './tools.ts';

/** A hook's input, with what the host adds: the id under which it waits, and who submitted a prompt. */
export type HookReport = {
  payload: unknown;
  wait?: string;
  origin?: { message: string } | 'desk' | 'other';
  wasKeyed?: boolean;
  followsHalt?: boolean;
};

const CAUSES: Record<string, 'limit' | 'login'> = {
  rate_limit: 'limit',
  authentication_failed: 'login',
  oauth_org_not_allowed: 'login',
};
const TASK_KINDS: Record<string, Task['kind']> = {
  subagent: 'subagent',
  workflow: 'workflow',
  shell: 'shell',
  monitor: 'shell',
};

/** What a hook means to the core. Null for one that means nothing to it. */
export function eventOfHook(report: HookReport): AgentEvent | null {
  try {
    return translate(Payload.parse(report.payload), report);
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : String(error);
    return { type: 'event.unreadable', waitId: report.wait, problem };
  }
}

function translate(payload: Payload, report: HookReport): AgentEvent | null {
  const { agent_id: agentId, prompt_id: turnId = '', cwd } = payload;
  const acting = { turnId, agentId };
  const planning = payload.permission_mode === 'plan';
  switch (payload.hook_event_name) {
    case 'SessionStart': {
      const { session_id: id, transcript_path: transcript, source } = payload;
      const after = source === 'clear' || source === 'compact' ? source : undefined;
      return { type: 'conversation.started', id, transcript, after };
    }
    case 'UserPromptSubmit': {
      const origin = originOf(payload.prompt, report.origin);
      return agentId
        ? null
        : {
            type: 'turn.started',
            turnId,
            waitId: report.wait,
            prompt: withoutPasteTags(payload.prompt),
            origin,
            followsHalt: report.followsHalt,
            planning,
          };
    }
    case 'MessageDisplay': {
      const { message_id: replyId, index, delta: text, final } = payload;
      return { type: 'reply.streamed', ...acting, replyId, index, text, final };
    }
    case 'PreToolUse':
    case 'PermissionRequest': {
      const call = { tool: payload.tool_name, input: payload.tool_input };
      const waiting = { ...acting, waitId: report.wait ?? '', call, cwd, planning, agentType: payload.agent_type };
      return payload.hook_event_name === 'PreToolUse'
        ? { type: 'tool.requested', ...waiting, callId: payload.tool_use_id }
        : { type: 'dialog.opened', ...waiting };
    }
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return { type: 'tool.finished', ...acting, waitId: report.wait, wasKeyed: report.wasKeyed, ...resultOf(payload) };
    case 'PostToolBatch': {
      const calls = payload.tool_calls.map(({ tool_use_id: callId, tool_name: tool, tool_input, tool_response }) => {
        const output = resultText(tool_response);
        return { callId, call: { tool, input: tool_input }, output, readsAsRefusal: readsAsRefusal(output) };
      });
      return { type: 'tools.settled', ...acting, cwd, calls, wasKeyed: report.wasKeyed };
    }
    case 'Elicitation':
      return { type: 'form.requested', ...acting, waitId: report.wait ?? '', form: readForm(payload) };
    case 'SubagentStart':
      return agentId ? { type: 'task.started', agentId, agentType: payload.agent_type } : null;
    case 'SubagentStop':
      return agentId
        ? { type: 'task.ended', agentId, outcome: 'done', report: payload.last_assistant_message ?? '' }
        : null;
    case 'Stop': {
      const runningTasks = payload.background_tasks?.flatMap(({ id, type, description, command }) => {
        const kind = TASK_KINDS[type];
        return kind ? { id, kind, title: command ?? description } : [];
      });
      const answer = payload.last_assistant_message ?? '';
      return agentId ? null : { type: 'turn.finished', turnId, answer, planning, runningTasks };
    }
    case 'StopFailure': {
      const error = payload.last_assistant_message || `API error: ${payload.error ?? 'unknown'}`;
      if (agentId) return { type: 'task.ended', agentId, outcome: 'failed', report: error };
      return { type: 'turn.failed', turnId, error, cause: CAUSES[payload.error ?? ''] };
    }
  }
}

function originOf(prompt: string, origin: HookReport['origin']): PromptOrigin {
  if (typeof origin === 'object') return { kind: 'message', messageId: origin.message };
  if (origin === 'desk') return { kind: 'desk' };
  const notification = readNotification(prompt);
  return notification ? { kind: 'task', ...notification } : { kind: 'unknown' };
}

type ToolResult = Pick<
  AgentEvent<'tool.finished'>,
  | 'callId'
  | 'call'
  | 'outcome'
  | 'output'
  | 'cwd'
  | 'images'
  | 'result'
  | 'startedAgentId'
  | 'startedTask'
  | 'stoppedTaskId'
>;

function resultOf(payload: PayloadOf<'PostToolUse' | 'PostToolUseFailure'>): ToolResult {
  const { tool_use_id: callId, tool_name: tool, tool_input: input } = payload;
  const call = { tool, input };
  if (payload.hook_event_name === 'PostToolUseFailure') {
    const outcome = payload.is_interrupt ? 'interrupted' : 'failed';
    return { callId, call, outcome, output: payload.error, result: payload.error };
  }
  const result = payload.tool_response;
  const output = resultText(result);
  const tasks = { startedTask: startedTask(tool, result), stoppedTaskId: stoppedTaskId(tool, result) };
  const images = imagesIn(result);
  const returned = { output, result, cwd: payload.cwd, ...(images.length > 0 && { images }) };
  return { callId, call, outcome: 'done', ...returned, startedAgentId: startedAgentId(tool, result), ...tasks };
}
