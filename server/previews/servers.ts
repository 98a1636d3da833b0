import type { Duplex } from 'node:stream';
import type { Rights } from '../access/rights.ts';
import type { AgentDriver } from '../claude/driver.ts';
import { Refusal } from '../contract/errors.ts';
import type { Actor } from '../contract/rights.ts';
import type { Audit } from '../guards/audit/audit.ts';
import type { Estop } from '../guards/estop.ts';
import type { Records } from '../sessions/records.ts';

/** The servers that a session's commands run, for those who may use them. */
export type SessionServers = {
  requireVisible(actor: Actor, id: string): void;
  requireOpenable(actor: Actor, id: string): void;
  /** Null where the session does not report them. */
  ports(actor: Actor, id: string): Promise<number[] | null>;
  recordOpened(actor: Actor, id: string, detail: { port: number; address: string }): Promise<void>;
  dial(actor: Actor, id: string, port: number): Promise<Duplex>;
};

type SessionServersDeps = {
  rights: Rights;
  audit: Pick<Audit, 'record'>;
  estop: Pick<Estop, 'state'>;
  agent: Pick<AgentDriver, 'servers' | 'dial'>;
  records: Pick<Records, 'get'>;
};

export function requireRunning({ name, ended }: { name: string; ended: unknown }, isStopped: boolean): void {
  if (ended) throw new Refusal('conflict', `${name} has ended, and its servers with it.`);
  if (isStopped) throw new Refusal('conflict', 'The e-stop is engaged.');
}

export function createSessionServers({ rights, audit, estop, agent, records }: SessionServersDeps): SessionServers {
  function requireVisible(actor: Actor, id: string): void {
    rights.require(actor, 'view');
    rights.require(actor, 'view', records.get(id).project);
  }

  function requireOpenable(actor: Actor, id: string): void {
    rights.require(actor, 'preview');
    requireVisible(actor, id);
    requireRunning(records.get(id), estop.state().engaged);
  }

  return {
    requireVisible,
    requireOpenable,
    async ports(actor, id) {
      requireVisible(actor, id);
      return records.get(id).ended ? [] : agent.servers(id);
    },
    async recordOpened(actor, id, detail) {
      requireOpenable(actor, id);
      audit.record({ actor, action: 'preview.opened', sessionId: id, detail });
    },
    async dial(actor, id, port) {
      requireOpenable(actor, id);
      return agent.dial(id, port);
    },
  };
}
