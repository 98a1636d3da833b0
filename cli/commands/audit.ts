import type { Command } from 'commander';
import { summarise } from '../../server/contract/audit-text.ts';
import type { AuditEntry } from '../../server/contract/guards.ts';
import { say, show, table, UsageError } from '../output.ts';

const OFF = 'The audit log is off. Switch it on with `security.audit.enabled: true` in config.yaml.';
const SUMMARY_CHARS = 120;

export function define(program: Command): void {
  const audit = program.command('audit').description('The hash-chained log of decisions and changes');
  audit
    .command('ls')
    .description('Print the latest entries, oldest first')
    .option('-n, --limit <count>', 'how many', '50')
    .option('--json', 'print JSON')
    .action(async (options: { limit: string; json?: boolean }) => {
      if (!/^[1-9]\d*$/.test(options.limit)) throw new UsageError('--limit takes a whole number above 0.');
      const { openGuards, OWNER } = await import('../guards.ts');
      const { audit, settings } = openGuards();
      const { entries, more } = audit.list(OWNER, { limit: Number(options.limit) });
      entries.reverse();
      const none = settings.get().security.audit.enabled ? 'The audit log is empty.' : OFF;
      show(options, { entries, more }, () => (entries.length > 0 ? table(entries.map(rowOf)) : [none]));
    });
  audit
    .command('verify')
    .description('Find an edited, removed, reordered or cut-off entry')
    .option('--json', 'print JSON')
    .action(async (options: { json?: boolean }) => {
      const { openGuards, OWNER } = await import('../guards.ts');
      const state = openGuards().audit.verify(OWNER);
      const { ok, enabled, entries, head, problem, file } = state;
      const sound = [`The chain is intact. Entries: ${entries}.`, ...(head ? [`Last MAC: ${head}`] : [])];
      show(options, state, () => [...(problem ? [problem] : sound), `File: ${file}`, ...(enabled ? [] : [OFF])]);
      if (!ok) process.exitCode = 1;
    });
  audit
    .command('rotate')
    .description('Set the log aside and start a new chain')
    .action(async () => {
      const { openGuards, OWNER } = await import('../guards.ts');
      const kept = openGuards().audit.rotate(OWNER);
      say(`Started a new audit log.${kept ? ` The old one is ${kept}.` : ''}`);
    });
}

function rowOf(entry: AuditEntry): string[] {
  const { seq, at, actor, action } = entry;
  const summary = summarise(entry).replace(/\s+/g, ' ');
  return [
    String(seq),
    new Date(at).toISOString().replace(/\.\d+/, ''),
    actor ? `${actor.name}${actor.via ? ` (${actor.via})` : ''}` : '-',
    action,
    summary.length > SUMMARY_CHARS ? `${summary.slice(0, SUMMARY_CHARS)}…` : summary,
  ];
}
