import type { Duplex } from 'node:stream';
import type { FormValues } from '../contract/approvals.ts';
import type { ApiRetry } from '../contract/sessions.ts';
import type { TerminalKey } from '../contract/terminal.ts';
import type { AgentLaunch } from './launch.ts';

export type AgentState = {
  phase: 'starting' | 'idle' | 'busy' | 'dialog';
  /** Someone at the desk has left text in the input box. */
  draft: boolean;
  /** The id of the message being typed. */
  typing: string | null;
  /** When a key was last pressed at a desk that is still attached. */
  deskAt: number | null;
  /** When a key was last pressed in a dialog. */
  dialogKeyAt?: number;
  /** It can type a message into a running turn. */
  steers?: boolean;
  retry?: ApiRetry | null;
  /** When the dialog on screen opened, whether a person's key opened it, and when they last used it, or 0. */
  dialog?: { at: number; isOwn: boolean; usedAt: number } | null;
  /** It was started by a version of aipager that speaks another protocol. */
  isIncompatible: boolean;
};

/** The answer to an event's `waitId`. */
export type AgentAnswer =
  /** A question stays on screen unless it gets `answers`, and a plan unless it is approved `byPerson`. */
  | {
      decision: 'allow';
      reason?: string;
      byPerson?: boolean;
      answers?: Record<string, string>;
      leavesSandbox?: boolean;
      /** Of a list in a dialog, where not all of it is allowed. */
      items?: string[];
      values?: FormValues;
    }
  /** With `leavesSandbox`, a command runs outside the sandbox though the agent did not ask for that. */
  | { decision: 'ask' | 'deny'; reason: string; leavesSandbox?: boolean; endsTurn?: boolean }
  /** Lets the agent go on by itself. After a tool's result or a task's notification, `context` reaches the model. */
  | { decision: 'none'; context?: string };

/** A shell command of the agent's. One that runs in the background has a `taskId`. */
export type RunningCommand = { command: string; taskId?: string };

/** How the core steers agents, by session id. Inside a transaction, only `kill` and `killCommands` act before it is stored. */
export type AgentDriver = {
  /** A `start` is likely to follow, so what takes long may begin now. */
  expectStart?(): void;
  start(id: string, launch: AgentLaunch): void;
  /** Follows an agent that is already running, or reports its exit. One that was started just now is waited for. */
  attach(id: string, startedAt?: number): void;
  /**
   * Types a message or a slash command, and `message.typed` tells how that went. The model also gets `exact`, where
   * typing changes it. With `into`, it joins that turn.
   */
  send(id: string, message: { id: string; text: string; command: boolean; exact?: string; into?: string }): void;
  /** Gives the model this text with the next prompt, in place of any that it has not had yet. */
  note(id: string, text: string): void;
  interrupt(id: string): void;
  /** Does nothing when the agent no longer waits. */
  answer(id: string, waitId: string, answer: AgentAnswer): void;
  /** The wait has been put to a person, so it no longer has a deadline. */
  hold(id: string, waitId: string): void;
  end(id: string): void;
  /** Kills the agent and all that it runs, without asking it. */
  kill(id: string): void;
  killCommands(id: string, commands: RunningCommand[]): void;
  inspectCommands(id: string, commands: RunningCommand[]): { ports: number[]; outputFile?: string }[];
  /** The ports on which its commands listen. Null where that cannot be known. */
  servers(id: string): Promise<number[] | null>;
  /** Connects to one of them. Rejects for any other port. */
  dial(id: string, port: number): Promise<Duplex>;
  press(id: string, key: TerminalKey): void;
  /** Puts text in whichever field of the terminal has the focus, and submits nothing. */
  paste(id: string, text: string): void;
  /** Rejects when the terminal does not answer. */
  screen(id: string): Promise<{ text: string; cols: number }>;
  /** Null until `agent.connected`, and while the connection is down. */
  state(id: string): AgentState | null;
  isWaiting(id: string, waitId: string): boolean;
  /** Resolves once the agent has gone. */
  gone(id: string): Promise<void>;
  /** Resolves once each attached agent has been reached, or after two seconds. */
  reached(): Promise<void>;
  close(): void;
};
