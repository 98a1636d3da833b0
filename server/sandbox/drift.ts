import { isRecord } from '../config/coerce.ts';
import type { Role } from '../contract/rights.ts';
import type { Policy } from '../policy/context.ts';
import { disk } from '../policy-files/disk.ts';
import type { Policies, ResolvedPolicy, SessionPolicyContext } from '../policy-files/policies.ts';
import { type Confinement, confinementOf } from './confinement.ts';
import { LaunchRecord } from './launch.ts';

/** How the settings have moved since a session was launched. Claude Code reads its confinement only at launch. */
type Drift = 'same' | 'changed' | 'tightened';

/** A stored record is replaced and never changed, so it is parsed once. */
const launches = new WeakMap<object, LaunchRecord | undefined>();
/** A policy is prepared again whenever anything that its confinement is made from has changed. */
const comparisons = new WeakMap<Policy, { launch: LaunchRecord; inputs: string; drift: Drift }>();

function launchOf(record: unknown): LaunchRecord | undefined {
  if (!isRecord(record)) return undefined;
  if (!launches.has(record)) launches.set(record, LaunchRecord.safeParse(record).data);
  return launches.get(record);
}

/** A running session's policy as it is now, beside what the session was launched with. */
export function resolveRunning(
  policies: Policies,
  session: SessionPolicyContext,
  role?: Role,
): ResolvedPolicy & { launch?: LaunchRecord; drift: Drift } {
  const launch = launchOf(session.launchRecord);
  const resolved = policies.resolve({ ...session, claude: launch?.claude, role });
  if (!launch) return { ...resolved, drift: 'changed' };
  // The confinement covers every checkout, so entering a worktree is no drift.
  const checkout = session.launchedIn;
  const asLaunched = checkout ? policies.resolve({ ...session, checkout, claude: launch.claude, role }) : resolved;
  return { ...resolved, launch, drift: driftSince(launch, asLaunched, session.startedAtDesk) };
}

function driftSince(launch: LaunchRecord, resolved: ResolvedPolicy, startedAtDesk: boolean): Drift {
  const { policy } = resolved;
  // Closing a tool's login that does not exist changes nothing for a running session, until the file appears.
  const absent = policy.toolCredentials.filter(
    (file) => !launch.confinement.closed.includes(file) && !disk.entry(file),
  );
  const inputs = [startedAtDesk, ...absent].join('\0');
  const known = comparisons.get(policy);
  if (known?.launch === launch && known.inputs === inputs) return known.drift;
  const now = confinementOf(resolved, startedAtDesk);
  const matters = (file: string): boolean => !absent.includes(file);
  const drift = driftOf(launch, { ...now, closed: now.closed.filter(matters), skipped: now.skipped.filter(matters) });
  comparisons.set(policy, { launch, inputs, drift });
  return drift;
}

function driftOf({ confinement: then, sandboxed: running }: LaunchRecord, now: Confinement): Drift {
  const gained = (from: string[], to: string[]): boolean => to.some((entry) => !from.includes(entry));
  const differ = (key: 'denies' | 'hiddenTools' | 'skipped' | 'nested' | 'exceptions'): boolean =>
    gained(then[key], now[key]) || gained(now[key], then[key]);
  const tighter = (a: Confinement, b: Confinement): boolean =>
    b.sandboxed &&
    (!a.sandboxed ||
      (a.registries && !b.registries) ||
      gained(b.domains, a.domains) ||
      gained(b.writable, a.writable) ||
      gained(b.reopened, a.reopened) ||
      gained(b.exceptions, a.exceptions) ||
      gained(a.closed, b.closed) ||
      gained(a.denies, b.denies));
  if (running ? tighter(then, now) : now.required || (now.sandboxed && !then.sandboxed)) return 'tightened';
  const always = differ('denies') || differ('hiddenTools') || differ('skipped') || then.skillShell !== now.skillShell;
  const inside = now.sandboxed && (differ('nested') || differ('exceptions') || then.escape !== now.escape);
  return always || (running && (inside || tighter(now, then))) ? 'changed' : 'same';
}
