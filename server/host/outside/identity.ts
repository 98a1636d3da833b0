import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { skipsUserHooks } from '../../claude/flags.ts';
import { SESSION_MARK } from '../../claude/group-witness.ts';
import type { RunningRecord } from '../../claude/records/running.ts';
import { orNull } from '../../contract/errors.ts';
import { readProc } from '../tracing/table.ts';

/**
 * What is known of the process that a record names. `isSure`: it is the very one that wrote the record, so it may be
 * signalled. `hostedAs` is the id of the session of aipager's that it runs in. `skipsHooks`: by a flag of its own.
 */
export type Identity = { isSure: boolean; hostedAs?: string; terminal?: string; skipsHooks?: true };

/** A container that shares the folder has pids of its own. Its record counts for this long after its last change. */
const FOREIGN_MS = 10 * 60_000;
/** Among the fields of `stat` that follow the name. */
const START_FIELD = 19;
const MARK = new RegExp(`(?:^|[\\0 ])${SESSION_MARK}=(\\w+)`);

const isOwn = (pid: number): boolean => orNull(() => process.kill(pid, 0)) ?? false;

function fromProc({ pid, processStart, pidDomain, statusAt }: RunningRecord): Identity | null {
  const stat = readProc(pid, 'stat');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  // After a reboot, some other program may have both the pid and the tick.
  const isClaude = isOwn(pid) && fields[0] !== 'Z' && /claude/i.test(stat + readProc(pid, 'cmdline'));
  if (isClaude && (processStart === undefined || processStart === fields[START_FIELD])) {
    const input = orNull(() => fs.readlinkSync(`/proc/${pid}/fd/0`)) ?? '';
    return {
      isSure: processStart !== undefined,
      hostedAs: MARK.exec(readProc(pid, 'environ'))?.[1],
      terminal: /^\/dev\/(pts\/|tty)\d+$/.test(input) ? input : undefined,
      skipsHooks: skipsUserHooks(readProc(pid, 'cmdline').split('\0')) || undefined,
    };
  }
  const namespace = orNull(() => fs.readlinkSync('/proc/self/ns/pid'));
  const isForeign = pidDomain !== undefined && namespace !== null && !pidDomain.endsWith(namespace);
  return isForeign && Date.now() - statusAt < FOREIGN_MS ? { isSure: false } : null;
}

const PS_ENV = { LC_ALL: 'C', TZ: 'UTC' };
const PS_ROW = /^ *(\S+) +(\S+) +(\w{3} \w{3} +\d+ [\d:]{8} \d{4}) +(.*)$/s;

/** Reads a row of `ps`. A process that was given the pid later must have begun after the record's own did. */
export function identityInRow(row: string, { startedAt }: RunningRecord): Identity | null {
  const [, state = 'Z', terminal = '', started, command = ''] = PS_ROW.exec(row) ?? [];
  const isSame = !state.startsWith('Z') && Date.parse(`${started} UTC`) <= startedAt && /claude/i.test(command);
  if (!isSame) return null;
  const hasTerminal = /^tty\w+$/.test(terminal);
  return {
    isSure: true,
    hostedAs: MARK.exec(command)?.[1],
    terminal: hasTerminal ? `/dev/${terminal}` : undefined,
    skipsHooks: skipsUserHooks(command.split(' ')) || undefined,
  };
}

function fromPs(record: RunningRecord): Identity | null {
  if (!isOwn(record.pid)) return null;
  const columns = ['state', 'tty', 'lstart', 'command'].flatMap((name) => ['-o', `${name}=`]);
  const args = ['-Eww', ...columns, '-p', String(record.pid)];
  const row = orNull(() => String(execFileSync('/bin/ps', args, { env: PS_ENV, stdio: 'pipe' })));
  if (row === null) return isOwn(record.pid) ? { isSure: false } : null;
  return identityInRow(row, record);
}

/** Looks at the process now. Null when it has gone, whatever has its pid since. */
export const identify = (record: RunningRecord): Identity | null =>
  (process.platform === 'linux' ? fromProc : fromPs)(record);

/** As `identify`, for what is asked often. Without `/proc` it runs `ps` once for each process. */
export function rememberingIdentify(): typeof identify {
  if (process.platform === 'linux') return identify;
  const known = new Map<number, { startedAt: number; identity: Identity | null }>();
  return (record) => {
    const { pid, startedAt } = record;
    if (!isOwn(pid)) known.delete(pid);
    else if (known.get(pid)?.startedAt !== startedAt) known.set(pid, { startedAt, identity: identify(record) });
    return known.get(pid)?.identity ?? null;
  };
}
