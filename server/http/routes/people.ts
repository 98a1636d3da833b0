import type { Access } from '../../access/access.ts';
import type { People } from '../../access/people.ts';
import type { peopleRoutes } from '../../contract/people.ts';
import { DONE } from '../../contract/route.ts';
import type { Handlers } from '../handlers.ts';

type Core = { people: People; access: Pick<Access, 'devices'> };

export function peopleHandlers({ people, access: { devices } }: Core): Handlers<typeof peopleRoutes> {
  return {
    'GET /api/people': ({ actor }) => people.roster(actor),
    'POST /api/people': ({ actor, body }) => people.add(actor, body),
    'PATCH /api/people/:id': ({ actor, params, body }) => people.setRole(actor, Number(params.id), body.role),
    'DELETE /api/people/:id': ({ actor, params }) => {
      people.remove(actor, Number(params.id));
      return DONE;
    },
    'POST /api/invitations': ({ actor, body }) => people.invite(actor, body.role),
    'DELETE /api/invitations/:id': ({ actor, params }) => {
      people.withdraw(actor, params.id);
      return DONE;
    },
    'POST /api/groups': ({ actor, body }) => {
      people.groups.link(actor, body);
      return DONE;
    },
    'DELETE /api/groups/:id': ({ actor, params }) => {
      people.groups.unlink(actor, Number(params.id));
      return DONE;
    },
    'GET /api/devices': ({ actor }) => devices.list(actor),
    'POST /api/devices': ({ actor, body }) => devices.ask(actor, body),
    'POST /api/devices/confirm': ({ actor, body }) => devices.confirm(actor, body.code),
    'DELETE /api/devices/:id': ({ actor, params }) => {
      devices.revoke(actor, params.id);
      return DONE;
    },
    'DELETE /api/links': ({ actor }) => {
      devices.revokeLinks(actor);
      return DONE;
    },
  };
}
