import type { Rights } from '../../access/rights.ts';
import { lowerLevel } from '../../access/roles.ts';
import type { Settings } from '../../config/settings.ts';
import { Refusal } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Actor } from '../../contract/rights.ts';
import type { SessionChange } from '../../contract/sessions.ts';
import type { Records, SessionRecord } from '../records.ts';

export const sameName = (a: string, b: string): boolean => a.localeCompare(b, 'en', { sensitivity: 'accent' }) === 0;

export function requireFreeName(records: Records, { id, name }: Pick<SessionRecord, 'id' | 'name'>): void {
  if (!records.live().some((other) => other.id !== id && sameName(other.name, name))) return;
  throw new Refusal('conflict', `A session named ${name} is already running. Pick another name, or rename that one.`);
}

/** Whether the session may run beside those that do. */
export function requireRoomToRun(records: Records, record: SessionRecord): void {
  requireFreeName(records, record);
  const others = records.live().filter(({ id }) => id !== record.id);
  if (others.length < LIMITS.liveSessions) return;
  throw new Refusal('too_fast', `${LIMITS.liveSessions} sessions are already running. End one first.`);
}

/** A session's autonomy also holds for other people's turns in it, so nobody may set more than they could approve by hand. */
export function requireAutonomy(
  { settings, rights }: { settings: Settings; rights: Rights },
  actor: Actor,
  { level, autoAllow }: Pick<SessionChange, 'level' | 'autoAllow'>,
): void {
  const role = rights.roleOf(actor);
  const { autonomy } = settings.get();
  if (level && lowerLevel(level, role.maxLevel) !== level)
    throw new Refusal('forbidden', `The ${role.name} role may not go above ${role.maxLevel}. Ask an owner.`);
  if (level && lowerLevel(level, autonomy.level) !== level) rights.require(actor, 'rules');
  if (!autoAllow || autonomy.auto_allow_sandboxed) return;
  rights.require(actor, 'approve');
  if (!role.approveOwn) throw new Refusal('forbidden', `The ${role.name} role needs someone else to allow its calls.`);
}

/** The session, for someone who may end, restart or change it. */
export function manageableSession(
  { rights, records }: { rights: Rights; records: Records },
  actor: Actor,
  id: string,
): SessionRecord {
  rights.require(actor, 'view');
  const record = records.get(id);
  rights.require(actor, record.createdBy.id === actor.id ? 'start' : 'manage_sessions', record.project);
  return record;
}
