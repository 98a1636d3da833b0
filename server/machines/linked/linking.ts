import type { KnownHub } from '../../access/hub-people.ts';
import { Refusal } from '../../contract/errors.ts';
import type { LinkState, NewLink } from '../../contract/machines.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Audit } from '../../guards/audit/audit.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { LinkFailure } from '../link/failure.ts';
import { answerGreeting, type Greeting, hostName, ownGreeting } from '../link/greeting.ts';
import { type Carrier, carry, isSpokenOn, type Pipe } from '../link/pipe.ts';
import { keepDialling, type Redialling } from '../link/redial.ts';
import { type Dialled, dial, type Target } from '../link/ssh.ts';
import type { HubNotices } from './notices.ts';

/** How a machine gains and loses its one hub, and gets a link to it. */
export type HubLinking = {
  start(): void;
  join(actor: Actor, link: Target & Partial<NewLink>): Promise<{ hub: string; name: string }>;
  /** The hub's people lose their rights here at once. Returns its name. */
  leave(actor: Actor | null): string;
  /** For `aipager link`. */
  accept(pipe: Pipe): Promise<void>;
  states(): LinkState[];
  check(): Promise<LinkState[]>;
  stop(): void;
};

type HubLinkingDeps = Pick<Infrastructure, 'paths' | 'settings' | 'bus' | 'log'> & {
  audit: Pick<Audit, 'record'>;
  hub: KnownHub;
  notices: Pick<HubNotices, 'removeUpTo'>;
  /** Answers the hub's calls. Resolves once the hub follows the feed, or the link has ended. */
  serve(carrier: Carrier): Promise<void>;
};

const DIALLING = ['destination', 'name', 'command'] as const;

export function createHubLinking({
  paths,
  settings,
  bus,
  log,
  audit,
  hub,
  notices,
  serve,
}: HubLinkingDeps): HubLinking {
  let current: { carrier: Carrier; followed: Promise<void> } | undefined;
  let dialler: (Redialling & { target: string }) | undefined;
  let opened: Dialled | undefined;
  const refuse = (message: string): LinkFailure => new LinkFailure('failed', message);

  function requireNoMachines(): void {
    if (settings.get().machines.length > 0)
      throw refuse(`${hostName()} is a hub itself, and hubs are not chained. Remove its machines first.`);
  }

  /** Takes the sender of this greeting as the hub, or throws. */
  function admit(theirs: Greeting, isNew: boolean): void {
    const known = hub.get();
    requireNoMachines();
    if (known?.id === theirs.id) return;
    if (known)
      throw refuse(
        `${hostName()} is linked to another hub, ${known.name}. Run \`aipager leave\` on ${hostName()} first.`,
      );
    if (!isNew)
      throw new LinkFailure(
        'unlinked',
        'It has left this hub. Link it again with `aipager machines add`, or remove it.',
      );
    hub.set({ id: theirs.id, name: theirs.name, people: [] });
    audit.record({ actor: null, action: 'hub.linked', detail: { hub: theirs.name, as: theirs.machine } });
  }

  async function use(pipe: Pipe): Promise<void> {
    const carrier = carry(pipe);
    current?.carrier.close();
    current = { carrier, followed: serve(carrier) };
    await carrier.closed;
    if (current?.carrier === carrier) current = undefined;
  }

  async function dialHub(target: Target, machine: string, isNew: boolean, signal?: AbortSignal): Promise<Dialled> {
    requireNoMachines();
    const dialled = await dial(target, ['--join', machine], ownGreeting(paths, { machine, isNew }), signal);
    try {
      admit(dialled.theirs, isNew);
      return dialled;
    } catch (error) {
      dialled.pipe.close();
      throw error;
    }
  }

  function leave(actor: Actor | null): string {
    const { destination } = settings.get().hub;
    const name = hub.get()?.name ?? destination;
    if (!name) throw new Refusal('not_found', 'This machine is linked to no hub.');
    hub.set(null);
    current?.carrier.close();
    bus.publish({ type: 'changed', topic: 'people' });
    notices.removeUpTo(Number.MAX_SAFE_INTEGER);
    if (destination) settings.edit(...DIALLING.map((key) => ({ set: ['hub', key], value: undefined })));
    audit.record({ actor, action: 'hub.left', detail: { hub: name } });
    return name;
  }

  function followSettings(): void {
    const { destination, command, name = hostName() } = settings.get().hub;
    const target = JSON.stringify([destination, command, name]);
    if (dialler?.target === target && !opened) return;
    if (dialler) current?.carrier.close();
    dialler?.stop();
    dialler = undefined;
    if (!destination) return;
    const redialling = keepDialling<Dialled>({
      first: opened,
      // A destination that was written into config.yaml by hand has never been joined.
      dial: (signal) => dialHub({ destination, command }, name, !hub.get(), signal),
      use: ({ pipe }) => use(pipe),
      onFailure({ kind, message }) {
        log.warn(`The link to the hub is down. ${message}`);
        if (kind === 'unlinked') setImmediate(leave, null);
      },
    });
    opened = undefined;
    dialler = { ...redialling, target };
  }

  function states(): LinkState[] {
    const { destination, max_role: cap } = settings.get().hub;
    const name = hub.get()?.name ?? destination;
    if (!name) return [];
    if (current)
      return [
        { name, state: 'online', detail: `This machine's hub. Online; its people may act up to the ${cap} role.` },
      ];
    const failure = dialler?.failure();
    const cause =
      failure?.message ??
      (dialler ? 'Dialling it.' : 'It dials this machine: `aipager doctor` there says why it has not.');
    const state = failure && failure.kind !== 'offline' ? 'failed' : 'offline';
    return [{ name, state, detail: `This machine's hub is not connected. ${cause}` }];
  }

  return {
    start() {
      settings.onChange((now, before) => {
        if (JSON.stringify(now.hub) !== JSON.stringify(before.hub)) bus.publish({ type: 'changed', topic: 'people' });
        followSettings();
      });
      followSettings();
    },
    async join(actor, { destination, command, name = hostName() }) {
      settings.refresh();
      if (current) throw refuse(`This machine is already linked to ${hub.get()?.name}. Run \`aipager leave\` first.`);
      const dialled = await dialHub({ destination, command }, name, true);
      const values = { destination, command, name: dialled.theirs.machine };
      opened = dialled;
      try {
        settings.edit(...DIALLING.map((key) => ({ set: ['hub', key], value: values[key] })));
        followSettings();
      } finally {
        opened?.pipe.close();
        opened = undefined;
      }
      audit.record({ actor, action: 'hub.joined', detail: values });
      await check();
      return { hub: dialled.theirs.name, name: values.name };
    },
    leave,
    async accept(pipe) {
      const theirs = await answerGreeting(pipe, (greeting) => {
        const own = ownGreeting(paths, greeting);
        if (greeting.id === own.id) throw refuse('That is this very aipager. Name another machine.');
        if ((greeting.expects ?? own.id) !== own.id)
          throw refuse(
            `This is not the aipager that was linked as ${greeting.machine}. Pick another name, or run \`aipager machines remove ${greeting.machine}\` first.`,
          );
        if (dialler) throw refuse(`${hostName()} has joined a hub by itself. Run \`aipager leave\` there first.`);
        admit(greeting, greeting.isNew);
        return own;
      });
      // The hub may still refuse, as it does a second name, so a link that works stays until the hub speaks on this one.
      if (theirs && (await isSpokenOn(pipe)) && hub.get()?.id === theirs.id) await use(pipe);
      else if (theirs) pipe.close();
    },
    states,
    check,
    stop() {
      dialler?.stop();
      current?.carrier.close();
    },
  };

  async function check(): Promise<LinkState[]> {
    await dialler?.tryNow();
    await current?.followed;
    return states();
  }
}
