import { Duplex } from 'node:stream';
import type { Rights } from '../../access/rights.ts';
import { placeOf } from '../../contract/places.ts';
import type { Actor } from '../../contract/rights.ts';
import type { Files } from '../../files/files.ts';
import type { Estop } from '../../guards/estop.ts';
import { requireRunning, type SessionServers } from '../../previews/servers.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Machines } from '../hub/machines.ts';

/** A download or a file for the chat leaves through the hub, after its own machine has scanned and released it. */
export function filesEverywhere(own: Files, machines: Machines, sessions: Sessions): Files {
  return {
    ...own,
    async release(actor, id, path, to, send) {
      const machine = machines.ofSession(id);
      if (!machine) return own.release(actor, id, path, to, send);
      sessions.get(actor, id);
      const input = { params: { id }, body: { path, to } };
      const { data, ...file } = await machine.connection.call('POST /link/sessions/:id/release', actor, input);
      return send({ ...file, bytes: Buffer.from(data, 'base64') });
    },
    namedIn: (id, text, reader) => (machines.ofSession(id) ? [] : own.namedIn(id, text, reader)),
  };
}

/** An HTTP agent calls these on its sockets. A stream of a link has no use for them. */
function asSocket(stream: Duplex): Duplex {
  const socket = Duplex.from({ readable: stream, writable: stream }).on('error', () => {});
  const same = (): Duplex => socket;
  stream.once('close', () => stream.readableEnded || socket.destroy());
  return Object.assign(socket, { setTimeout: same, setKeepAlive: same, setNoDelay: same, ref: same, unref: same });
}

type ServersDeps = { machines: Machines; sessions: Sessions; rights: Rights; estop: Pick<Estop, 'state'> };

/** A preview has its address on the hub, and each of its connections is judged by the session's machine. */
export function serversEverywhere(
  own: SessionServers,
  { machines, sessions, rights, estop }: ServersDeps,
): SessionServers {
  function requireOpenable(actor: Actor, id: string): void {
    const machine = machines.ofSession(id);
    if (!machine) return void own.requireOpenable(actor, id);
    const session = sessions.get(actor, id);
    rights.require(actor, 'preview', placeOf(session));
    requireRunning(session, estop.state().engaged || machine.mirror.facts().estop.engaged);
  }

  return {
    requireOpenable,
    requireVisible: (actor, id) => void sessions.get(actor, id),
    async ports(actor, id) {
      const machine = machines.ofSession(id);
      if (!machine) return own.ports(actor, id);
      sessions.get(actor, id);
      return (await machine.connection.call('GET /link/sessions/:id/ports', actor, { params: { id } })).ports;
    },
    async recordOpened(actor, id, body) {
      const machine = machines.ofSession(id);
      if (machine) await machine.connection.call('POST /link/sessions/:id/opened', actor, { params: { id }, body });
      else await own.recordOpened(actor, id, body);
    },
    async dial(actor, id, port) {
      const machine = machines.ofSession(id);
      if (!machine) return own.dial(actor, id, port);
      return asSocket(await (await machine.connection.client()).dial(actor, id, port));
    },
  };
}
