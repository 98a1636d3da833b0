import type { Devices } from '../../access/devices.ts';
import type { People } from '../../access/people.ts';
import type { peopleRoutes } from '../../contract/people.ts';
import { done, type Handlers } from '../handlers.ts';

type PeopleRoutesDeps = { people: People; devices: Devices };

export function peopleHandlers({ people, devices }: PeopleRoutesDeps): Handlers<typeof peopleRoutes> {
  return {
    'GET /api/people': ({ actor }) => people.roster(actor),
    'POST /api/people': ({ actor, body }) => people.add(actor, body),
    'PATCH /api/people/:id': ({ actor, params, body }) => people.setRole(actor, params.id, body.role),
    'DELETE /api/people/:id': ({ actor, params }) => done(people.remove(actor, params.id)),
    'POST /api/invitations': ({ actor, body }) => people.invite(actor, body.role),
    'DELETE /api/invitations/:id': ({ actor, params }) => done(people.withdraw(actor, params.id)),
    'POST /api/groups': ({ actor, body }) => done(people.groups.link(actor, body)),
    'DELETE /api/groups/:id': ({ actor, params }) => done(people.groups.unlink(actor, params.id)),
    'GET /api/devices': ({ actor, caller }) => devices.list(actor, caller.device),
    'POST /api/devices': ({ actor, body }) => devices.requestPairing(actor, body),
    'POST /api/devices/confirm': ({ actor, body }) => devices.confirm(actor, body.code),
    'PATCH /api/devices/:id': ({ actor, params, body }) => done(devices.rename(actor, params.id, body.name)),
    'DELETE /api/devices/:id': ({ actor, params }) => devices.revoke(actor, params.id),
    'DELETE /api/links': ({ actor }) => done(devices.revokeLinks(actor)),
  };
}
