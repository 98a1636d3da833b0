import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { Refusal } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import type { Device, DeviceList, NewDevice, Pairing } from '../contract/people.ts';
import { type Actor, LOCAL_OWNER } from '../contract/rights.ts';
import type { Value } from '../store/database.ts';
import { digest, newCode, tidyCode } from './codes.ts';
import type { Core } from './core.ts';
import { revokeLinks } from './local-link.ts';
import { covers } from './roles.ts';

export type Devices = {
  /** Throws the 403 while pairing is on and this is not one of the person's paired devices. */
  requirePaired(actor: Actor, key: string | undefined): void;
  list(actor: Actor): DeviceList;
  /** While pairing is off, pairs at once the device of someone who may turn it on, so that they stay signed in. */
  ask(actor: Actor, device: NewDevice): Pairing;
  confirm(actor: Actor, code: string): Device;
  revoke(actor: Actor, id: string): void;
  /** Ends every link that `aipager open` has given. */
  revokeLinks(actor: Actor): void;
};

const Row = z.object({
  id: z.string(),
  person_id: z.number(),
  name: z.string(),
  code: z.string().nullable(),
  seen_at: z.number(),
});
type Row = z.infer<typeof Row>;

const SEEN_STEP_MS = 10 * 60_000;

export function createDevices({ db, settings, rights, guards, bus, paths, log }: Core): Devices {
  const required = (): boolean => settings.get().security.device_pairing.enabled;
  const lapsedBefore = (): number => Date.now() - LIMITS.pairingMinutes * 60_000;

  function rows(where: string, ...values: Value[]): Row[] {
    const sql = `SELECT * FROM devices WHERE (code IS NULL OR seen_at > ?) AND ${where} ORDER BY seen_at DESC, rowid DESC`;
    return db.all(Row, sql, lapsedBefore(), ...values);
  }

  const byKey = ({ id }: Actor, key: string): Row | undefined =>
    rows('person_id = ? AND key_hash = ?', id, digest(key))[0];

  function manages(actor: Actor, row: Row): boolean {
    if (row.person_id === actor.id) return true;
    return rights.can(actor, 'people') && covers(rights.roleOf(actor), rights.roleOf({ id: row.person_id }));
  }

  function shown({ id, person_id, name, code, seen_at }: Row): Device {
    const person = rights.member(person_id) ?? { id: person_id, name: String(person_id) };
    return { id, person, name, paired: code === null, seenAt: seen_at };
  }

  function changed(actor: Actor, action: string, row?: Row): void {
    guards.audit.record({ actor, action, detail: row && { device: row.name, person: row.person_id } });
    bus.publish({ type: 'changed', topic: 'people' });
  }

  function pair(actor: Actor, row: Row): Row {
    if (rows('person_id = ? AND code IS NULL', row.person_id).length >= LIMITS.devicesPerPerson) {
      throw new Refusal('conflict', `A person may have ${LIMITS.devicesPerPerson} devices. Revoke one first.`);
    }
    db.run('UPDATE devices SET code = NULL WHERE id = ?', row.id);
    changed(actor, 'device.paired', row);
    return { ...row, code: null };
  }

  function enqueue(actor: Actor, { key, name }: NewDevice): Row {
    db.run('DELETE FROM devices WHERE code IS NOT NULL AND seen_at <= ?', lapsedBefore());
    const crowdedOut = rows('person_id = ? AND code IS NOT NULL', actor.id).slice(LIMITS.waitingDevicesPerPerson - 1);
    for (const { id } of crowdedOut) db.run('DELETE FROM devices WHERE id = ?', id);
    const row = {
      id: randomBytes(4).toString('hex'),
      person_id: actor.id,
      name,
      code: newCode(2),
      seen_at: Date.now(),
    };
    db.run('INSERT INTO devices VALUES (?, ?, ?, ?, ?, ?)', row.id, actor.id, digest(key), name, row.code, row.seen_at);
    return row;
  }

  /** Someone who is removed and later invited again starts with no devices. */
  function forgetStrangers(): void {
    const members = JSON.stringify(settings.get().telegram.allowed_users.map(({ id }) => id));
    db.run('DELETE FROM devices WHERE person_id NOT IN (SELECT value FROM json_each(?))', members);
  }

  /** A full disk must not sign anyone out, nor keep new settings from applying. */
  function housekeep(work: () => void): void {
    try {
      work();
    } catch (error) {
      log.warn({ err: error }, 'could not update the list of devices');
    }
  }

  housekeep(forgetStrangers);
  settings.onChange(() => housekeep(forgetStrangers));

  return {
    requirePaired(actor, key) {
      // The owner's link comes from the CLI, which is also what confirms a device.
      if (!required() || actor.id === LOCAL_OWNER.id) return;
      const row = key ? byKey(actor, key) : undefined;
      if (row?.code !== null) {
        throw new Refusal('device_unpaired', 'This device is not paired. Open the app on it to get a pairing code.');
      }
      if (Date.now() - row.seen_at < SEEN_STEP_MS) return;
      housekeep(() => db.run('UPDATE devices SET seen_at = ? WHERE id = ?', Date.now(), row.id));
    },
    list: (actor) => ({
      required: required(),
      devices: rows('1')
        .filter((row) => manages(actor, row))
        .map(shown),
    }),
    ask(actor, device) {
      if (actor.id === LOCAL_OWNER.id) return { id: 'local', code: null };
      const known = byKey(actor, device.key);
      if (known?.code === null) return { id: known.id, code: null };
      if (!required()) rights.require(actor, 'security');
      const row = known ?? enqueue(actor, device);
      return { id: row.id, code: required() ? row.code : pair(actor, row).code };
    },
    confirm(actor, code) {
      if (!required()) throw new Refusal('conflict', 'Device pairing is off, so no device needs confirming.');
      const [row] = rows('code = ?', tidyCode(code));
      if (!row || !manages(actor, row)) {
        throw new Refusal('bad_code', 'No device that you may confirm shows that code. Check it on the new device.');
      }
      return shown(pair(actor, row));
    },
    revoke(actor, id) {
      const [row] = rows('id = ?', id);
      if (!row || !manages(actor, row)) throw new Refusal('not_found', 'You manage no device with that id.');
      db.run('DELETE FROM devices WHERE id = ?', id);
      changed(actor, 'device.revoked', row);
    },
    revokeLinks(actor) {
      rights.require(actor, 'security');
      revokeLinks(paths);
      changed(actor, 'links.revoked');
    },
  };
}
