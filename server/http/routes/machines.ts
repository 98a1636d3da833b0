import type { linkingRoutes } from '../../contract/control.ts';
import type { MachineLinking } from '../../machines/hub/linking.ts';
import type { HubLinking } from '../../machines/linked/linking.ts';
import { done, type Handlers } from '../handlers.ts';

type LinkingRoutesDeps = { asHub: MachineLinking; asMachine: HubLinking };

export function linkingHandlers({ asHub, asMachine }: LinkingRoutesDeps): Handlers<typeof linkingRoutes> {
  return {
    'POST /control/machines': ({ actor, body }) => asHub.add(actor, body).then(done),
    'DELETE /control/machines/:name': ({ actor, params }) => asHub.remove(actor, params.name),
    'POST /control/join': ({ actor, body }) => asMachine.join(actor, body),
    'POST /control/leave': ({ actor }) => ({ hub: asMachine.leave(actor) }),
    'POST /control/links/check': async () => ({ links: [...(await asHub.check()), ...(await asMachine.check())] }),
  };
}
