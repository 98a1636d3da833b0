import { test as appTest } from '../harness/app.ts';
import { bash, expect, type World } from '../harness/world.ts';
import { type Cloudflare, startCloudflare } from '../stand-ins/cloudflared.ts';
import { startRegistry } from '../stand-ins/registry.ts';
import { type Certificate, makeCertificate } from '../stand-ins/tls-proxy.ts';

type Outside = {
  certificate: Certificate;
  cloudflare: Cloudflare;
  registry: Awaited<ReturnType<typeof startRegistry>>;
};

/** The world, with stand-ins for what it reaches out to. Asking for one points the product at it. */
export const test = appTest.extend<Outside>({
  async certificate({ world }, use) {
    const certificate = makeCertificate(world.root);
    world.env.CURL_CA_BUNDLE = certificate.file;
    await use(certificate);
  },
  async cloudflare({ world, certificate }, use) {
    const cloudflare = await startCloudflare(certificate);
    await world.configure({ miniapp: { tunnel: undefined, cloudflared: cloudflare.settings } });
    await use(cloudflare);
    cloudflare.close();
  },
  async registry({ world }, use) {
    const registry = await startRegistry('2.1.0');
    world.env.npm_config_registry = registry.url;
    await use(registry);
    registry.close();
  },
});

export const tunnelOf = async (world: World) => (await world.api().get('/api/system')).tunnel;

/** A session whose command waits for an answer. `finish` allows it, and sees it run and the turn end. */
export async function waitingSession(world: World) {
  const session = await world.session();
  world.model.script('Mark it', [bash('touch marked'), 'It is marked.']);
  const message = await session.send('Mark it');
  const card = await session.request();
  async function finish(allow: () => Promise<unknown> = () => session.allow(card)) {
    expect(world.exists('marked')).toBe(false);
    await session.request(({ id }) => id === card.id);
    await allow();
    await session.turnOf(message);
    expect(world.exists('marked')).toBe(true);
  }
  return { session, card, finish };
}
