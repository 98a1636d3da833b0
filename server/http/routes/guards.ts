import type { guardRoutes } from '../../contract/guards.ts';
import { DONE } from '../../contract/route.ts';
import type { Guards } from '../../guards/guards.ts';
import type { Handlers } from '../handlers.ts';

type Core = { guards: Pick<Guards, 'estop' | 'switches' | 'codes' | 'audit'> };

export function guardHandlers({ guards }: Core): Handlers<typeof guardRoutes> {
  return {
    'GET /api/estop': () => guards.estop.state(),
    'POST /api/estop': ({ actor }) => guards.estop.engage(actor),
    'POST /api/estop/resume': ({ actor, body }) => guards.estop.resume(actor, body.code),
    'GET /api/security': ({ actor }) => guards.switches.get(actor),
    'PATCH /api/security': ({ actor, body }) => guards.switches.change(actor, body),
    'POST /api/otp/enroll': async ({ actor }) => {
      const enrolment = guards.codes.offer(actor);
      const { encode } = await import('uqr');
      return { ...enrolment, qr: encode(enrolment.uri, { border: 4 }).data };
    },
    'POST /api/otp/confirm': ({ actor, body }) => {
      guards.codes.confirm(actor, body.code);
      return DONE;
    },
    'GET /api/audit': ({ actor, query }) => guards.audit.list(actor, query),
    'GET /api/audit/verify': ({ actor }) => guards.audit.verify(actor),
  };
}
