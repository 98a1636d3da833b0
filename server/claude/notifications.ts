/** What Claude Code tells the model of a background task. One without an `outcome` is a monitor's news. */
export type Notification = {
  summary: string;
  callId?: string;
  taskId?: string;
  outcome?: 'done' | 'failed' | 'stopped' | 'unknown';
  /** A subagent's report. */
  report?: string;
  outputFile?: string;
};

const OUTCOMES: Record<string, Notification['outcome']> = {
  completed: 'done',
  failed: 'failed',
  killed: 'stopped',
  stopped: 'stopped',
};

/** Shown in the terminal in place of a notification or a scheduled prompt that was dropped. */
export const NOT_WOKEN = "aipager's e-stop has stopped this session, so this does not wake Claude.";

/** Claude Code reports the end of a background task as a prompt that no field tells from a typed one. */
export function isNotification(prompt: string): boolean {
  return prompt.trimStart().startsWith('<task-notification>');
}

export const unescapeTags = (text: string): string =>
  text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');

export function readNotification(prompt: string): Notification | null {
  if (!isNotification(prompt)) return null;
  // Its own fields come before what the task wrote.
  const [own = ''] = prompt.split(/<(?:result|event)>/, 1);
  const field = (tag: string): string | undefined => new RegExp(`<${tag}>([^<]*)</${tag}>`).exec(own)?.[1];
  const status = field('status');
  const report = /^<result>(.*)<\/result>/s.exec(prompt.slice(own.length))?.[1];
  return {
    summary: unescapeTags(field('summary') ?? 'A background task has ended.'),
    callId: field('tool-use-id'),
    taskId: field('task-id'),
    outcome: status === undefined ? undefined : (OUTCOMES[status] ?? 'unknown'),
    // A scheduled prompt can be worded like a notification, so it may name only a task's file.
    outputFile: field('output-file')?.match(/^\/.*\/tasks\/\w+\.output$/)?.[0],
    report: report && unescapeTags(report),
  };
}
