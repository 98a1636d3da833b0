import type { KnownHub } from '../../access/hub-people.ts';
import { Refusal } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import { type LinkState, MachineName, type NewLink, type Removal } from '../../contract/machines.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Audit } from '../../guards/audit/audit.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { LinkFailure } from '../link/failure.ts';
import { answerGreeting, type Greeting, hostName, ownGreeting } from '../link/greeting.ts';
import type { Pipe } from '../link/pipe.ts';
import { keepDialling, type Redialling } from '../link/redial.ts';
import { type Dialled, dial, type Target } from '../link/ssh.ts';
import type { LinkedMachine } from './machine.ts';
import type { Machines } from './machines.ts';

/** How a hub gains and loses machines, and gets a link to each: it dials those with a destination, and the others join. */
export type MachineLinking = {
  /** Begins to dial. Start it after the bot, or what the machines have kept for the chat would be lost. */
  start(): void;
  add(actor: Actor, link: NewLink): Promise<void>;
  remove(actor: Actor, name: string): Removal;
  /** For `aipager link --join NAME`. The name is that command's, so a key that is restricted to it can use no other. */
  accept(pipe: Pipe, name: string): Promise<void>;
  /** What keeps a machine's link down until someone mends it. */
  problemOf(name: string): string | null;
  states(): LinkState[];
  check(): Promise<LinkState[]>;
  stop(): void;
};

type MachineLinkingDeps = Pick<Infrastructure, 'paths' | 'settings' | 'log'> & {
  audit: Pick<Audit, 'record'>;
  hub: Pick<KnownHub, 'get'>;
  machines: Machines;
};

const LIST = ['machines'];

export function createMachineLinking(deps: MachineLinkingDeps): MachineLinking {
  const { paths, settings, log, audit, hub, machines } = deps;
  const diallers = new Map<string, Redialling & { target: string }>();
  /** Links that `add` has opened, until the new settings take them up. */
  const opened = new Map<string, Dialled>();
  /** Why the last link of a machine that joins was refused or ended. */
  const faults = new Map<string, string>();
  const entryOf = (name: string) => settings.get().machines.find((entry) => entry.name === name);
  const announce = (): void => machines.bus.publish({ type: 'machines', outdates: 'state' });
  const refuse = (message: string): LinkFailure => new LinkFailure('failed', message);

  function requireRoom(name: string): void {
    const own = hub.get();
    if (own)
      throw refuse(
        `${hostName()} is linked to the hub ${own.name}, so it cannot be one. Link to that, or run \`aipager leave\`.`,
      );
    if (name === hostName()) throw refuse(`${name} is the hub's own name. Pick another.`);
    if (machines.all().length >= LIMITS.machines) throw refuse(`A hub may have ${LIMITS.machines} machines.`);
  }

  function requireOneName(name: string, { id }: Greeting): void {
    const twin = machines.all().find((other) => other.name !== name && other.mirror.facts().id === id);
    if (twin)
      throw refuse(
        `That machine is already linked, as ${twin.name}. \`aipager machines remove ${twin.name}\` on the hub frees it.`,
      );
  }

  async function dialMachine(name: string, target: Target, isNew: boolean, signal?: AbortSignal): Promise<Dialled> {
    const expects = machines.find(name)?.mirror.facts().id ?? undefined;
    const dialled = await dial(target, [], { ...ownGreeting(paths, { machine: name, isNew }), expects }, signal);
    try {
      requireOneName(name, dialled.theirs);
      return dialled;
    } catch (error) {
      dialled.pipe.close();
      throw error;
    }
  }

  function use({ mirror, connection }: LinkedMachine, { pipe, theirs }: Dialled): Promise<void> {
    mirror.setFacts({ id: theirs.id, version: theirs.version });
    return connection.use(pipe);
  }

  function followSettings(): void {
    const wanted = new Map(settings.get().machines.map((entry) => [entry.name, entry]));
    for (const [name, dialler] of diallers)
      if (JSON.stringify(wanted.get(name)) !== dialler.target || opened.has(name)) {
        dialler.stop();
        diallers.delete(name);
      }
    for (const [name, entry] of wanted) {
      const { destination, command } = entry;
      const machine = machines.find(name);
      if (!destination || !machine || diallers.has(name)) continue;
      const dialler = keepDialling<Dialled>({
        first: opened.get(name),
        // One that was written into config.yaml by hand has never been linked.
        dial: (signal) => dialMachine(name, { destination, command }, machine.mirror.facts().id === null, signal),
        use: (dialled) => use(machine, dialled),
        onFailure({ message }) {
          log.warn(`The link to ${name} is down. ${message}`);
          announce();
        },
      });
      opened.delete(name);
      diallers.set(name, { ...dialler, target: JSON.stringify(entry) });
    }
  }

  function admit(name: string, theirs: Greeting): Greeting {
    const own = ownGreeting(paths, { machine: name, isNew: theirs.isNew });
    if (theirs.id === own.id) throw refuse('That is this very aipager. Name the machine that has the bot.');
    settings.refresh();
    requireOneName(name, theirs);
    const entry = entryOf(name);
    const knownId = machines.find(name)?.mirror.facts().id ?? theirs.id;
    if (entry && (entry.destination || knownId !== theirs.id))
      throw refuse(
        `The hub has another link called ${name}. Pick a name with --name, or run \`aipager machines remove ${name}\` there.`,
      );
    if (entry) return own;
    if (!theirs.isNew) throw new LinkFailure('unlinked', `The hub has removed ${name}.`);
    requireRoom(name);
    settings.edit({ append: LIST, value: { name } });
    audit.record({ actor: null, action: 'machine.joined', detail: { name } });
    return own;
  }

  function problemOf(name: string): string | null {
    const failure = diallers.get(name)?.failure();
    return (failure && failure.kind !== 'offline' ? failure.message : faults.get(name)) ?? null;
  }

  function stateOf({ name, connection, mirror }: LinkedMachine): LinkState {
    const offline = connection.whyOffline();
    const way = entryOf(name)?.destination ?? 'it dials this hub';
    if (!offline) return { name, state: 'online', detail: `Online, aipager ${mirror.facts().version} (${way}).` };
    const problem = problemOf(name);
    const cause =
      problem ?? diallers.get(name)?.failure()?.message ?? 'If it is awake, `aipager doctor` there says why.';
    return { name, state: problem ? 'failed' : 'offline', detail: `${offline} ${cause}` };
  }

  async function check(machine: LinkedMachine): Promise<LinkState> {
    await diallers.get(machine.name)?.tryNow();
    const ms = await machine.connection
      .client()
      .then((client) => client.ping())
      .catch(() => null);
    const state = stateOf(machine);
    return ms === null ? state : { ...state, detail: `${state.detail} A round trip takes ${Math.ceil(ms)} ms.` };
  }

  return {
    start() {
      machines.forgetRemoved();
      settings.onChange(followSettings);
      followSettings();
    },
    async add(actor, link) {
      const { name } = link;
      settings.refresh();
      const isOnline = machines.find(name)?.connection.offlineSince() === null;
      if (isOnline)
        throw refuse(`${name} is already linked. Pick another name, or run \`aipager machines remove ${name}\`.`);
      if (!entryOf(name)) requireRoom(name);
      const dialled = await dialMachine(name, link, true);
      opened.set(name, dialled);
      try {
        const index = settings.get().machines.findIndex((entry) => entry.name === name);
        settings.edit(...(index < 0 ? [] : [{ removeFrom: LIST, index }]), { append: LIST, value: link });
        followSettings();
      } finally {
        if (opened.delete(name)) dialled.pipe.close();
      }
      audit.record({ actor, action: 'machine.added', detail: link });
      await machines.find(name)?.connection.client();
    },
    remove(actor, typed) {
      settings.refresh();
      const machine = machines.named(typed);
      if (!machine) throw new Refusal('bad_input', 'That is the hub itself.');
      const removal = {
        dropped: machine.waiting.count(),
        wasOnline: machine.connection.offlineSince() === null,
        isStopped: machine.mirror.facts().estop.engaged,
      };
      settings.edit({
        removeFrom: LIST,
        index: settings.get().machines.findIndex(({ name }) => name === machine.name),
      });
      faults.delete(machine.name);
      audit.record({ actor, action: 'machine.removed', detail: { name: machine.name } });
      return removal;
    },
    async accept(pipe, typed) {
      const name = MachineName.safeParse(typed).data ?? '';
      const theirs = await answerGreeting(pipe, (greeting) => {
        if (!name) throw refuse('`aipager link --join` needs a name of letters, digits, dots, hyphens or underscores.');
        return admit(name, greeting);
      });
      const machine = machines.find(name);
      if (!theirs || !machine) return;
      faults.delete(name);
      await use(machine, { pipe, theirs }).catch((error: unknown) => {
        faults.set(name, LinkFailure.of(error).message);
        announce();
      });
    },
    problemOf,
    states: () => machines.all().map(stateOf),
    check: () => Promise.all(machines.all().map(check)),
    stop() {
      for (const dialler of diallers.values()) dialler.stop();
    },
  };
}
