import { once } from 'node:events';
import net from 'node:net';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { findPaths } from '../../server/config/paths.ts';
import type { Edit, Settings } from '../../server/config/settings.ts';
import { readToken } from '../../server/config/token.ts';
import { tunnelMode } from '../../server/config/tunnel-mode.ts';
import { Refusal } from '../../server/contract/errors.ts';
import type { TunnelMode, TunnelState } from '../../server/contract/system.ts';
import { describeTunnel } from '../../server/contract/tunnel-text.ts';
import { httpsUrl } from '../arguments.ts';
import { callDaemon, ifRunning } from '../daemon.ts';
import { say, show, table } from '../output.ts';
import { waitForTunnel } from '../wait-for-tunnel.ts';

type EnableOptions = { url?: string; tailscale?: boolean; port?: number };

const MODE_DESCRIPTIONS: Record<TunnelMode, string> = {
  cloudflare: 'a Cloudflare quick tunnel, on a public address',
  tailscale: 'Tailscale, for your tailnet only',
  own: 'your own address',
  none: 'the local link only',
};

export function define(program: Command): void {
  const miniapp = program.command('miniapp').description('choose how your phone reaches the app');
  miniapp
    .command('enable')
    .description('open a Cloudflare quick tunnel, or use Tailscale or your own address')
    .addOption(new Option('--url <url>', 'your own https address; starts no tunnel').argParser(httpsUrl))
    .addOption(new Option('--tailscale', 'serve it to your tailnet only').conflicts('url'))
    .option('--port <n>', 'the port on 127.0.0.1; given alone, it changes nothing else', portNumber)
    .action(enable);
  miniapp.command('disable').description('close the address; the bot and the local link go on').action(disable);
  miniapp.command('status').description('show the address').option('--json', 'print JSON').action(status);
}

function portNumber(text: string): number {
  const port = /^\d+$/.test(text) ? Number(text) : 0;
  if (port < 1 || port > 65535) throw new InvalidArgumentError('A port is a number from 1 to 65535.');
  return port;
}

async function loadSettings(): Promise<Settings> {
  return (await import('../../server/config/settings.ts')).openSettings(findPaths());
}

const modeOf = (settings: Settings): TunnelMode => tunnelMode(settings.get().miniapp, readToken(findPaths()) !== null);
const set = (key: string, value: unknown): Edit => ({ set: ['miniapp', key], value });

function editsFor({ url, tailscale, port }: EnableOptions): Edit[] {
  const ports = port ? [set('port', port)] : [];
  if (url) return [set('enabled', true), set('url', url), ...ports];
  // Whoever only moves off a busy port has not asked for a public address.
  if (port && !tailscale) return ports;
  return [set('enabled', true), set('url', undefined), set('tunnel', tailscale ? 'tailscale' : 'cloudflare'), ...ports];
}

async function enable(options: EnableOptions): Promise<void> {
  const settings = await loadSettings();
  const running = await ifRunning(callDaemon('GET /api/system'));
  if (options.port && options.port !== running?.port) await requireFree(options.port);
  settings.edit(...editsFor(options));
  say(
    `The app is on 127.0.0.1:${settings.get().miniapp.port}, reached through ${MODE_DESCRIPTIONS[modeOf(settings)]}.`,
  );
  if (options.url && new URL(options.url).pathname !== '/') {
    say('The app loads /api and /assets from the root of its host, so your proxy must forward those too.');
  }
  if (!running) return say('This applies when you run `aipager start`.');
  await callDaemon('POST /control/reload');
  const { phase, url, detail } = await waitForTunnel();
  if (phase === 'failed') throw new Refusal('unavailable', detail);
  if (url) say(url);
}

async function requireFree(port: number): Promise<void> {
  const server = net.createServer().listen(port, '127.0.0.1');
  await once(server, 'listening').catch((error: NodeJS.ErrnoException) => {
    const why = error.code === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${error.code})`;
    throw new Refusal('conflict', `Port ${port} ${why}. Pick another.`);
  });
  await once(server.close(), 'close');
}

async function disable(): Promise<void> {
  const settings = await loadSettings();
  settings.edit(set('enabled', false));
  await ifRunning(callDaemon('POST /control/reload'));
  const { url, port } = settings.get().miniapp;
  const address = url
    ? `aipager no longer gives out ${url}, but your proxy reaches the app until you stop it forwarding to port ${port}.`
    : 'The app has no address now.';
  say(`${address} The bot and \`aipager open\` still work.`);
}

async function status(options: { json?: boolean }): Promise<void> {
  const running = await ifRunning(callDaemon('GET /api/system'));
  const { port, tunnel } = running ?? (await stateFromSettings());
  show(options, { running: running !== null, enabled: tunnel.mode !== 'none', port, ...tunnel }, () =>
    table([
      ['Reached through', MODE_DESCRIPTIONS[tunnel.mode]],
      ['Address', tunnel.url ?? 'none'],
      ['Local port', String(port)],
      ['State', describeTunnel(tunnel)],
    ]),
  );
}

async function stateFromSettings(): Promise<{ port: number; tunnel: TunnelState }> {
  const settings = await loadSettings();
  const { port, url } = settings.get().miniapp;
  const mode = modeOf(settings);
  const detail = 'aipager is not running. Start it with `aipager start`.';
  return { port, tunnel: { mode, phase: 'off', url: mode === 'own' && url ? url : null, detail } };
}
