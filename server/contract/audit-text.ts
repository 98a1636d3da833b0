import type { AuditEntry } from './guards.ts';

/** An entry's detail on one line: a call by its tool and subject, a change of settings by their new values. */
export function summarise({ detail }: AuditEntry): string {
  if (typeof detail !== 'object' || detail === null) return detail === undefined ? '' : String(detail);
  if ('tool' in detail && 'subject' in detail) return `${detail.tool}: ${detail.subject}`;
  if ('tool' in detail && 'layer' in detail) return String(detail.tool);
  return Object.entries(detail)
    .filter(([, value]) => value !== null)
    .map(([name, value]: [string, unknown]) => {
      const now = typeof value === 'object' && value !== null && 'to' in value ? value.to : value;
      return `${name}: ${typeof now === 'string' ? now : JSON.stringify(now)}`;
    })
    .join(', ');
}
