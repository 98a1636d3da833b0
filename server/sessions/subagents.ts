import * as z from 'zod';
import type { PayloadOf } from '../../hook/payloads.ts';
import { agentKey, keyOf, SCHEDULERS } from './authors.ts';
import type { Parts } from './parts.ts';

const LAUNCHERS = ['Agent', 'Task', 'Skill', 'Workflow'];
/** These can make a prompt of the model's own wording arrive later. */
const SCHEDULING = ['CronCreate', 'ScheduleWakeup', 'SendMessage'];

const Launched = z.object({ agentId: z.string() });

/** Binds each subagent to the authors of the call that launched it. One that cannot be bound gets everyone's least rights. */
export function followSubagents({ hosts, authors, calls }: Parts): void {
  /** Its start does not name the call, so until the call returns it is held to the authors of each one that could be it. */
  function started(id: string, agent: string): void {
    if (authors.find(id, agentKey(agent))) return;
    const launching = calls.open(id).filter(({ tool }) => LAUNCHERS.includes(tool));
    const parent = launching.find((call) => !call.launched) ?? launching[0];
    for (const call of launching) authors.join(id, agentKey(agent), { ...authors.of(id, call.by), parent: parent?.id });
    if (parent) calls.save(id, { ...parent, launched: true });
  }

  function returned(id: string, payload: PayloadOf<'PostToolUse'>): void {
    const agent = LAUNCHERS.includes(payload.tool_name) && Launched.safeParse(payload.tool_response).data?.agentId;
    if (!agent) return;
    const launcher = authors.of(id, keyOf(payload));
    authors.join(id, agentKey(agent), { ...launcher, parent: payload.tool_use_id });
    // Its report may carry on what it has read, and what others have told it.
    const { parent: _, ...reporter } = authors.of(id, agentKey(agent));
    authors.join(id, keyOf(payload), reporter);
  }

  function steers(id: string, payload: PayloadOf<'PreToolUse'>): void {
    const { parent: _, ...caller } = authors.of(id, keyOf(payload));
    authors.join(id, SCHEDULERS, { ...caller, warning: undefined });
    if (payload.tool_name === 'SendMessage') authors.joinAgents(id, caller);
  }

  hosts.listen((id, heard) => {
    if (heard.type !== 'hook') return;
    const { payload } = heard;
    const by = keyOf(payload);
    if (payload.hook_event_name === 'SubagentStart' && payload.agent_id) started(id, payload.agent_id);
    else if (payload.hook_event_name === 'PostToolUse') returned(id, payload);
    else if (payload.hook_event_name === 'PreToolUse' && SCHEDULING.includes(payload.tool_name)) steers(id, payload);
    else if (payload.hook_event_name === 'SubagentStop' && payload.agent_id) {
      for (const call of calls.open(id)) if (call.by === by) calls.show(id, call.id, { state: 'interrupted' });
    }
  });
}
