import type { IncomingHttpHeaders } from 'node:http';
import { orNull, Refusal } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import type { NewPreview, Servers } from '../contract/previews.ts';
import type { Actor } from '../contract/rights.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import type { Tunnel } from '../tunnel/tunnel.ts';
import { type Address, openAddress, type Reach, reachOf } from './addresses.ts';
import { createForwarder } from './forward.ts';
import type { SessionServers } from './servers.ts';
import type { Viewer } from './site.ts';

/** The sign-in that asks for a preview. The preview lasts no longer than it does. */
type SignIn = { isAtMachine: boolean; recheck(headers?: IncomingHttpHeaders): void };

export type Previews = {
  servers(actor: Actor, id: string): Promise<Servers>;
  /** Returns an address with a ticket. */
  open(actor: Actor, signIn: SignIn, id: string, wanted: NewPreview): Promise<string>;
  close(actor: Actor, id: string): void;
  stop(): Promise<void>;
};

type PreviewsDeps = Pick<Infrastructure, 'settings' | 'bus'> & {
  sessionServers: SessionServers;
  tunnel: Pick<Tunnel, 'state' | 'openForPreview'>;
};

/** An address is kept while it has a viewer, or while someone who may have one waits for it. */
type OpenAddress = { address: Address; waiting?: { viewer: Omit<Viewer, 'forwarder'>; until: number } };

/** No event says that a sign-in has expired, or that a preview is idle. */
const SWEEP_MS = 1000;
const TUNNEL_WAIT_MS = 3 * 60_000;
const UNKNOWN = 'This session does not report its servers. If it was started before an update of aipager, restart it.';

export function createPreviews({ settings, bus, sessionServers, tunnel }: PreviewsDeps): Previews {
  const addresses = new Map<string, OpenAddress>();
  const closing = new Set<Promise<void>>();
  let opening: Promise<unknown> = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;

  function closeAddress(key: string): void {
    const closed = addresses.get(key)?.address.close();
    addresses.delete(key);
    if (closed) closing.add(closed);
    void closed?.then(() => closing.delete(closed));
  }

  function sweep(isClosed: (viewer: Omit<Viewer, 'forwarder'>) => boolean = () => false): void {
    const mustGo: typeof isClosed = (viewer) => isClosed(viewer) || orNull(() => viewer.check()) === null;
    for (const [key, { address, waiting }] of addresses) {
      address.site.dismiss(settings.get().miniapp.preview_idle_minutes * 60_000, mustGo);
      const isAwaited = waiting && Date.now() < waiting.until && !mustGo(waiting.viewer);
      if (address.site.viewers().length === 0 && !isAwaited) closeAddress(key);
    }
    clearTimeout(timer);
    if (addresses.size > 0) timer = setTimeout(sweep, SWEEP_MS).unref();
  }

  /** One at a time, so that two requests for one server share an address. */
  function addressFor(reach: Reach, viewer: Omit<Viewer, 'forwarder'>): Promise<OpenAddress> {
    const key = reach.kind === 'own' ? `${reach.port}` : `${reach.kind} ${viewer.sessionId} ${viewer.port}`;
    const opened = opening.then(async () => {
      const one = addresses.get(key) ?? { address: await openAddress(reach, tunnel) };
      one.waiting = { viewer, until: Date.now() + TUNNEL_WAIT_MS };
      const others = [...addresses].filter(([other]) => other !== key);
      others.sort(([, a], [, b]) => b.address.site.usedAt() - a.address.site.usedAt());
      for (const [unused] of others.slice(LIMITS.openPreviews - 1)) closeAddress(unused);
      addresses.set(key, one);
      sweep();
      return one;
    });
    opening = opened.catch(() => {});
    return opened;
  }

  const closeAll = (): void => sweep(() => true);
  const unsubscribe = bus.subscribe((event) => {
    if (addresses.size > 0 && ['estop', 'session', 'changed'].includes(event.type)) sweep();
  });
  settings.onChange(({ miniapp: now }, { miniapp: before }) => {
    const decisive = ['enabled', 'url', 'tunnel', 'preview_url', 'preview_port'] as const;
    if (decisive.some((name) => now[name] !== before[name])) closeAll();
  });

  return {
    async servers(actor, id) {
      const ports = await sessionServers.ports(actor, id);
      const own = [...addresses.values()]
        .flatMap(({ address }) => address.site.viewers())
        .filter(({ personId, sessionId }) => personId === actor.id && sessionId === id);
      const servers = (ports ?? []).map((port) => ({ port, isPreviewed: own.some((viewer) => viewer.port === port) }));
      return { servers, note: ports ? undefined : UNKNOWN };
    },
    async open(actor, signIn, id, { port, path }) {
      sessionServers.requireOpenable(actor, id);
      const ports = await sessionServers.ports(actor, id);
      if (!ports) throw new Refusal('conflict', UNKNOWN);
      if (!ports.includes(port))
        throw new Refusal(
          'not_found',
          `No command of this session listens on port ${port}. Ask Claude to start the server in the background.`,
        );
      const check: Viewer['check'] = (headers) => {
        signIn.recheck(headers);
        sessionServers.requireOpenable(actor, id);
      };
      const viewer = { personId: actor.id, sessionId: id, port, check };
      const forwarder = await createForwarder(port, () => sessionServers.dial(actor, id, port));
      const reach = reachOf(settings.get().miniapp, tunnel.state(), signIn.isAtMachine);
      const one = await addressFor(reach, viewer);
      const origin = await one.address.origin();
      check();
      await sessionServers.recordOpened(actor, id, { port, address: reach.kind });
      if (one.waiting?.viewer === viewer) one.waiting = undefined;
      return origin + one.address.site.invite({ ...viewer, forwarder }, path);
    },
    close(actor, id) {
      sessionServers.requireVisible(actor, id);
      sweep(({ personId, sessionId }) => personId === actor.id && sessionId === id);
    },
    async stop() {
      unsubscribe();
      await opening;
      closeAll();
      await Promise.all(closing);
    },
  };
}
