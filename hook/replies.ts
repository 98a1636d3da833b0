import type { ToolInput, Verdict } from '../server/contract/decision.ts';

export type HookReply = {
  hookSpecificOutput?: Record<string, unknown>;
  continue?: false;
  stopReason?: string;
  decision?: 'block';
  reason?: string;
};
type DialogDecision = { behavior: 'allow'; updatedInput?: ToolInput } | { behavior: 'deny'; message: string };

const reply = (hookEventName: string, fields: object): HookReply => ({
  hookSpecificOutput: { hookEventName, ...fields },
});

/** Leaves the decision to Claude Code. Never a reply to PreToolUse, where it would skip the gate. */
export const NO_OPINION: HookReply = {};

export const gateReply = (verdict: Verdict, reason: string, updatedInput?: ToolInput): HookReply =>
  reply('PreToolUse', { permissionDecision: verdict, permissionDecisionReason: reason, updatedInput });

export const dialogReply = (decision: DialogDecision): HookReply => reply('PermissionRequest', { decision });

/** Answers an MCP server's form, which Claude Code then does not show. */
export const formReply = (action: 'accept' | 'decline', content?: object): HookReply =>
  reply('Elicitation', { action, content });

/** Reaches the model after the tool's result. */
export const contextReply = (additionalContext: string): HookReply => reply('PostToolUse', { additionalContext });

/** Reaches the model after the prompt, unchanged. Past 10,000 characters Claude Code gives it as a file to read. */
export const promptReply = (additionalContext: string): HookReply => reply('UserPromptSubmit', { additionalContext });

/** The prompt goes back into the input box, and the person is shown why. */
export const promptRefusal = (reason: string): HookReply => ({ decision: 'block', reason });

/** Also ends the turn, or the subagent, that made the call. */
export const stopping = (denial: HookReply, stopReason: string): HookReply => ({
  ...denial,
  continue: false,
  stopReason,
});

/** Drops a prompt before the model sees it. The reason is shown in the terminal. */
export const refusedPrompt = (reason: string): HookReply => ({ decision: 'block', reason });
export const refusesPrompt = (reply: object): boolean => 'decision' in reply && reply.decision === 'block';
