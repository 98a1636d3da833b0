import type { Rights } from '../../access/rights.ts';
import { Refusal } from '../../contract/errors.ts';
import type { Estop } from '../../guards/estop.ts';
import type { NotifyChat } from '../../sessions/chat-notices.ts';
import { type Bus, createBus } from '../../store/bus.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { hostName } from '../link/greeting.ts';
import { createLinkedMachine, type LinkedMachine } from './machine.ts';
import { peopleFor } from './roster.ts';
import { createMachineStore } from './store.ts';
import { dropWaiting } from './waiting.ts';

/** The machines in config.yaml. There are none on a daemon that is no hub. */
export type Machines = {
  all(): LinkedMachine[];
  find(name: string): LinkedMachine | undefined;
  /** Null for no name and for the hub's own. Throws the 404. */
  named(name: string | undefined): LinkedMachine | null;
  ofSession(id: string): LinkedMachine | undefined;
  ofRequest(id: string): LinkedMachine | undefined;
  /** What they report. It is kept apart from the core's bus, whose listeners act on this machine's sessions. */
  bus: Bus;
  /** For those that left config.yaml while the daemon was down. It writes to the chat. */
  forgetRemoved(): void;
  close(): void;
};

type MachinesDeps = Infrastructure & {
  rights: Rights;
  estop: Pick<Estop, 'state'>;
  notifyChat: NotifyChat;
  isOwn(kind: 'session' | 'request', id: string): boolean;
};

const UNLINK_MS = 2000;

export function createMachines({
  settings,
  db,
  bus: core,
  log,
  rights,
  estop,
  notifyChat,
  isOwn,
}: MachinesDeps): Machines {
  const store = createMachineStore(db);
  const bus = createBus(db, (error) => log.error({ err: error }, 'a subscriber failed'));
  const machines = new Map<string, LinkedMachine>();
  const told = new Map<string, string>();
  const all = (): LinkedMachine[] => [...machines.values()];
  const ofSession = (id: string): LinkedMachine | undefined => all().find(({ mirror }) => mirror.sessions.has(id));
  const ofRequest = (id: string): LinkedMachine | undefined =>
    machines.size > 0 ? machines.get(store.machineOfRequest(id) ?? '') : undefined;

  const deps = {
    ...{ settings, db, log, store, estop, notifyChat, publish: bus.publish },
    peopleFor: (name: string) => peopleFor(name, settings.get(), rights),
    isTaken: (kind: 'session' | 'request', id: string, name: string) =>
      isOwn(kind, id) || ((kind === 'session' ? ofSession(id) : ofRequest(id))?.name ?? name) !== name,
  };

  function forget(name: string): void {
    db.transaction(() => {
      dropWaiting(name, { db, notifyChat });
      store.remove(name);
    });
  }

  /** Told so, the machine takes the rights of the hub's people away. */
  function remove({ name, connection, mirror, close }: LinkedMachine): void {
    const requests = [...mirror.requests.keys()];
    void connection.call('POST /link/unlink', null, {}).catch(() => {});
    machines.delete(name);
    told.delete(name);
    close(UNLINK_MS);
    forget(name);
    for (const id of requests) notifyChat({ type: 'request', id });
  }

  function followSettings(): void {
    const { machines: wanted, links } = settings.get();
    const before = [...machines.keys()].join();
    for (const machine of all()) if (!wanted.some(({ name }) => name === machine.name)) remove(machine);
    for (const { name } of wanted) {
      const machine = machines.get(name) ?? createLinkedMachine(name, deps);
      const news = JSON.stringify([deps.peopleFor(name), links]);
      machines.set(name, machine);
      if (news !== told.get(name)) machine.connection.follow();
      told.set(name, news);
    }
    if ([...machines.keys()].join() !== before) bus.publish({ type: 'machines', outdates: 'all' });
  }

  followSettings();
  settings.onChange(followSettings);
  core.subscribe((event) => {
    if (event.type === 'estop') for (const { remoteStop } of all()) void remoteStop.sync();
  });

  return {
    all,
    find: (name) => machines.get(name),
    named(typed) {
      const name = typed?.toLowerCase();
      const machine = machines.get(name ?? '');
      if (machine || !name || name === hostName()) return machine ?? null;
      throw new Refusal('not_found', `No machine is called ${name.slice(0, 40)}. \`aipager machines ls\` lists them.`);
    },
    ofSession,
    ofRequest,
    bus,
    forgetRemoved() {
      for (const name of store.names()) if (!machines.has(name)) forget(name);
    },
    close() {
      for (const machine of all()) machine.close();
    },
  };
}
