import { type Command, Option } from 'commander';
import { remarkOf, summarise } from '../../server/contract/audit-text.ts';
import type { AuditEntry, AuditQuery } from '../../server/contract/guards.ts';
import { shorten } from '../../server/contract/shorten.ts';
import { loadOffline } from '../daemon-or-offline.ts';
import { say, show, table, UsageError } from '../output.ts';

const OFF = 'The audit log is off. Switch it on with `security.audit.enabled: true` in config.yaml.';
const SUMMARY_CHARS = 120;
const UNTIL = /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)(Z|[+-]\d\d:\d\d)?)?$/;

type ListOptions = Pick<AuditQuery, 'kind' | 'session'> & {
  limit: string;
  person?: string;
  until?: string;
  json?: boolean;
};

export function define(program: Command): void {
  const command = program.command('audit').description('The hash-chained log of decisions and changes');
  command
    .command('ls')
    .description('Print the latest entries, oldest first')
    .argument('[words...]', 'only entries that hold all of these; put -- before them if one is a flag')
    .option('-n, --limit <count>', 'how many', '50')
    .addOption(new Option('--kind <kind>', 'only one kind').choices(['calls', 'answers', 'refused', 'other']))
    .option('--person <id>', 'only those of this Telegram id; 0 is whoever is at the machine')
    .option('--session <name or id>', 'only those of this session')
    .option('--until <time>', 'none after this day or time, such as 2026-03-01 or 2026-03-01T14:30')
    .option('--json', 'print JSON')
    .action(async (words: string[], options: ListOptions) => {
      const { limit, ...filters } = queryOf(words, options);
      const { actor, audit, settings, sessions } = await loadOffline();
      const known = filters.session || filters.q ? sessions() : [];
      const names = new Map(known.map(({ id, name }) => [id, name]));
      const named = known.find(({ name }) => name.toLowerCase() === filters.session?.toLowerCase());
      const query = { limit, ...filters, session: named?.id ?? filters.session };
      const { entries, more } = await audit.list(actor, query, (id) => names.get(id));
      entries.reverse();
      const isFiltered = Object.values(filters).some((value) => value !== undefined);
      const empty = settings.get().security.audit.enabled ? 'The audit log is empty.' : OFF;
      const none = isFiltered ? 'No entry matches.' : empty;
      show(options, { entries, more }, () => (entries.length > 0 ? table(entries.map(rowOf)) : [none]));
    });
  command
    .command('verify')
    .description('Find an edited, removed, reordered or cut-off entry')
    .option('--json', 'print JSON')
    .action(async (options: { json?: boolean }) => {
      const { actor, audit } = await loadOffline();
      const state = await audit.verify(actor);
      const { ok, enabled, entries, expired, head, problem, file } = state;
      const earlier = expired > 0 ? ` Expired before them: ${expired}.` : '';
      const intact = [`The chain is intact. Entries: ${entries}.${earlier}`, ...(head ? [`Last MAC: ${head}`] : [])];
      show(options, state, () => [...(problem ? [problem] : intact), `File: ${file}`, ...(enabled ? [] : [OFF])]);
      if (!ok) process.exitCode = 1;
    });
  command
    .command('rotate')
    .description('Set the log aside and start a new chain')
    .action(async () => {
      const { actor, audit } = await loadOffline();
      const kept = await audit.rotate(actor);
      say(`Started a new audit log.${kept ? ` The old one is ${kept}.` : ''}`);
    });
}

function queryOf(words: string[], { limit, kind, person, session, until }: ListOptions): AuditQuery {
  if (!/^[1-9]\d*$/.test(limit)) throw new UsageError('--limit takes a whole number above 0.');
  if (person !== undefined && !/^\d+$/.test(person))
    throw new UsageError('--person takes a numeric id. See `aipager users ls`.');
  // Entries are printed in UTC, so a time with no zone is read as that.
  const [, day, time = '23:59:59.999', zone = 'Z'] = UNTIL.exec(until ?? '') ?? [];
  const end = until === undefined ? undefined : Date.parse(`${day}T${time}${zone}`);
  // `Date` reads 31 February as a day in March.
  if (Number.isNaN(end) || (day && new Date(day).toJSON()?.slice(0, day.length) !== day))
    throw new UsageError('--until takes a day or a time, such as 2026-03-01 or 2026-03-01T14:30.');
  const q = words.join(' ') || undefined;
  return {
    limit: Number(limit),
    q,
    kind,
    session,
    person: person === undefined ? undefined : Number(person),
    until: end,
  };
}

function rowOf(entry: AuditEntry): string[] {
  const { seq, at, actor, action } = entry;
  const parts = [summarise(entry), remarkOf(entry)].flatMap((part) =>
    part ? shorten(part.replace(/\s+/g, ' '), SUMMARY_CHARS) : [],
  );
  return [
    String(seq),
    new Date(at).toISOString().replace(/\.\d+/, ''),
    actor ? `${actor.name}${actor.via ? ` (${actor.via})` : ''}` : '-',
    action,
    parts.join(' · '),
  ];
}
