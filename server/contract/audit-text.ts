import type { AuditEntry } from './guards.ts';

const STYLES = {
  'call.allow': { title: 'Call allowed', icon: 'check', tone: 'success' },
  'call.ask': { title: 'Call asked', icon: 'question', tone: 'warning' },
  'call.deny': { title: 'Call denied', icon: 'blocked', tone: 'danger' },
  'request.allowed': { title: 'Request allowed', icon: 'done', tone: 'success' },
  'request.denied': { title: 'Request denied', icon: 'blocked', tone: 'danger' },
  'request.withdrawn': { title: 'Request withdrawn', icon: 'minus', tone: 'neutral' },
  'code.accepted': { title: 'Code accepted', icon: 'key', tone: 'success' },
  'code.refused': { title: 'Code refused', icon: 'key', tone: 'danger' },
  'code.locked': { title: 'Codes locked', icon: 'lock', tone: 'danger' },
  'code.enrolled': { title: 'Authenticator set up', icon: 'key', tone: 'accent' },
  'estop.engaged': { title: 'E-stop engaged', icon: 'estop', tone: 'danger' },
  'estop.resumed': { title: 'E-stop lifted', icon: 'play', tone: 'accent' },
  'audit.resumed': { title: 'Log written again after a failure', icon: 'warning', tone: 'warning' },
  'audit.expired': { title: 'Old entries deleted', icon: 'trash', tone: 'neutral' },
} as const;

type Style = (typeof STYLES)[keyof typeof STYLES] | { title: string; icon: 'settings'; tone: 'neutral' };
const BY_ACTION = new Map<string, Style>(Object.entries(STYLES));

/** How an entry is headed. A search finds it by that title too. */
export function styleOf({ action }: AuditEntry): Style {
  const words = (): string => action.charAt(0).toUpperCase() + action.slice(1).replace(/[._]/g, ' ');
  return BY_ACTION.get(action) ?? { title: words(), icon: 'settings', tone: 'neutral' };
}

/** One text field of an entry's detail. */
export function fieldOf({ detail }: AuditEntry, name: string): string | undefined {
  const value: unknown = typeof detail === 'object' && detail !== null && Reflect.get(detail, name);
  return typeof value === 'string' ? value : undefined;
}

/** What an answer of Always chose to allow from then on, or why a request ended with no answer from a person. */
export function remarkOf(entry: AuditEntry): string | null {
  const { action, actor, detail } = entry;
  if (action.startsWith('request.') && !actor) return fieldOf(entry, 'note') ?? null;
  const always: unknown = typeof detail === 'object' && detail !== null && Reflect.get(detail, 'always');
  if (typeof always !== 'object' || always === null || !('rules' in always) || !Array.isArray(always.rules))
    return null;
  const scope = 'scope' in always && always.scope === 'project' ? 'project' : 'session';
  return `Always in this ${scope}: ${always.rules.join(', ')}`;
}

/** An entry's detail on one line: a call or its answer by the tool and subject, a change of settings by the new values. */
export function summarise(entry: AuditEntry): string {
  const { action, detail } = entry;
  if (typeof detail !== 'object' || detail === null) return detail === undefined ? '' : String(detail);
  const [tool, subject] = [fieldOf(entry, 'tool'), fieldOf(entry, 'subject') ?? fieldOf(entry, 'dialog')];
  if (tool && subject !== undefined) return `${tool}: ${subject}`;
  // Answers from earlier versions name only the tool, and the entry beside them may be about another call.
  if (tool && action.startsWith('request.')) return 'call' in detail ? tool : `${tool} (its call was not recorded)`;
  if (tool && 'layer' in detail) return tool;
  return Object.entries(detail)
    .filter(([, value]) => value !== null)
    .map(([name, value]: [string, unknown]) => {
      const now = typeof value === 'object' && value !== null && 'to' in value ? value.to : value;
      return `${name}: ${typeof now === 'string' ? now : JSON.stringify(now)}`;
    })
    .join(', ');
}
