import type { Approvals } from '../approvals/approvals.ts';
import type { AgentDriver } from '../claude/driver.ts';
import type { Actor } from '../contract/rights.ts';
import { busEverywhere, listMachines } from '../machines/everywhere/announcements.ts';
import { approvalsEverywhere } from '../machines/everywhere/approvals.ts';
import { createChatActions, withFullNames } from '../machines/everywhere/chat.ts';
import { serversEverywhere } from '../machines/everywhere/content.ts';
import { estopEverywhere } from '../machines/everywhere/estop.ts';
import { sendEverywhere } from '../machines/everywhere/messages.ts';
import { rightsEverywhere } from '../machines/everywhere/rights.ts';
import { sessionsEverywhere } from '../machines/everywhere/sessions.ts';
import { createMachineLinking } from '../machines/hub/linking.ts';
import { createMachines } from '../machines/hub/machines.ts';
import { createSessionServers } from '../previews/servers.ts';
import type { NotifyChat } from '../sessions/chat-notices.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import type { wireCore } from './core.ts';
import type { Services } from './services.ts';

type MachinesDeps = Pick<
  ReturnType<typeof wireCore>,
  'records' | 'sessions' | 'sending' | 'stopping' | 'projects' | 'outside'
> & {
  approvals: Approvals;
  agent: AgentDriver;
  notifyChat: NotifyChat;
};

/**
 * Builds the daemon's side as a hub. `everywhere` has the core's services again, now for the sessions of all machines,
 * and is what the app and the chat get. With no machine linked, each of them only passes on.
 */
export function wireMachines(base: Infrastructure, services: Services, own: MachinesDeps) {
  const { agent, records, sending, stopping, projects, notifyChat } = own;
  const { audit, hub, changes } = services;
  const isOwn = (kind: 'session' | 'request', id: string): boolean =>
    (kind === 'session' ? records.find(id) : own.approvals.peek(id)) !== undefined;
  const machines = createMachines({ ...base, ...services, notifyChat, isOwn });
  const asHub = createMachineLinking({ ...base, audit, hub, machines });
  const ownServers = createSessionServers({ ...services, agent, records });

  const rights = rightsEverywhere(services.rights, machines);
  const sessions = sessionsEverywhere(own.sessions, machines, rights);
  const approvals = approvalsEverywhere(own.approvals, machines, sessions, rights);
  const estop = estopEverywhere(services.estop, machines);
  const send = sendEverywhere({ sending, machines, sessions, rights });
  function countOutside(actor: Actor): number | undefined {
    const here = own.outside.list.count(actor);
    return here === undefined ? here : machines.all().reduce((sum, { outsideCount }) => sum + outsideCount(), here);
  }
  const everywhere = {
    ...{ rights, sessions, approvals, estop, send },
    bus: busEverywhere(base.bus, machines, estop),
    sessionServers: serversEverywhere(ownServers, { machines, sessions, rights, estop }),
    deskAt: (id: string): number =>
      agent.state(id)?.deskAt ??
      own.outside.deskAt(id) ??
      Math.max(0, ...machines.all().map(({ deskAt }) => deskAt(id))),
    outside: { count: countOutside },
    machinesOf: listMachines({ machines, rights, problemOf: asHub.problemOf }),
  };
  const forChat = {
    ...withFullNames(sessions, approvals),
    actions: createChatActions({ machines, send, sending, stopping, changes, projects }),
  };
  return { machines, asHub, ownServers, everywhere, forChat };
}
