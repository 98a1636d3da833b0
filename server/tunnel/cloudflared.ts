import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Paths } from '../config/paths.ts';
import { writePrivate } from '../config/private-file.ts';
import { spawnBound } from './child-process.ts';
import { type CloudflaredLog, followLog } from './cloudflared-log.ts';
import { verifiedProgram } from './download.ts';
import { isReady, quickAddress } from './metrics.ts';
import { pollUntil } from './poll.ts';
import { isHttpError, probe } from './probe.ts';
import { type CloudflaredOptions, chooseRelease } from './release.ts';
import { type Attempt, type Progress, TurnedAwayError } from './supervise.ts';

type Protocol = 'quic' | 'http2';
/** What got through last, so that a further tunnel begins with it. */
export type Network = { protocol?: Protocol };
type CloudflaredDeps = {
  paths: Paths;
  port: number;
  options: CloudflaredOptions;
  env: NodeJS.ProcessEnv;
  network: Network;
};

const ALTERNATIVES = 'or use `aipager miniapp enable` with --tailscale or --url.';
const ANSWER_TIMEOUT_MS = 90_000;
const WATCH_MS = 3000;
/** In units of `connect_seconds`. cloudflared may wait a minute between its own attempts. */
const BLOCKED_AFTER = 6;

/** A Cloudflare quick tunnel, on a new hostname at each attempt. */
export function cloudflareTunnel(deps: CloudflaredDeps): Attempt {
  // Quick tunnels insist on QUIC, which many networks block, and do not fall back by themselves.
  let order: [Protocol, Protocol] = deps.network.protocol === 'http2' ? ['http2', 'quic'] : ['quic', 'http2'];
  return async (progress, signal) => {
    await runTunnel(deps, order[0], progress, signal);
    order = [order[1], order[0]];
    const lastError = await runTunnel(deps, order[0], progress, signal);
    order = [order[1], order[0]];
    throw new Error(
      `cloudflared cannot connect (${lastError}). Check the network and that port 7844 may go out, ${ALTERNATIVES}`,
    );
  };
}

/** Runs one cloudflared. Returns its last error if it never connected, and throws on any other end. */
async function runTunnel(
  deps: CloudflaredDeps,
  protocol: Protocol,
  progress: Progress,
  stopped: AbortSignal,
): Promise<string> {
  const { options, env } = deps;
  const command = await prepare(deps, progress, stopped);
  const { log, read } = followLog();
  let url: string | undefined;
  const child = spawnBound(
    [...command, '--protocol', protocol],
    Object.fromEntries(Object.entries(env).filter(([name]) => !/^(TUNNEL|AIPAGER)_/.test(name))),
    read,
  );
  const signal = AbortSignal.any([stopped, child.ended]);

  try {
    progress.starting(`Connecting to Cloudflare over ${protocol}.`);
    const patience = { ms: options.connect_seconds * 1000, everyMs: 250, signal };
    if (!(await pollUntil(patience, () => isReady(log.metricsPort)))) return log.lastError;
    deps.network.protocol = protocol;
    url = await quickAddress(log.metricsPort);
    // A lookup before the name exists is cached as missing for half an hour, also for phones on that resolver.
    progress.starting(`Giving the new address ${options.dns_seconds} s to reach DNS.`);
    await sleep(options.dns_seconds * 1000, undefined, { signal });
    await awaitAnswer(url, deps, progress, signal);
    for (;;) {
      progress.up(url, `Cloudflare quick tunnel, over ${protocol}.`, true);
      do await sleep(WATCH_MS, undefined, { signal });
      while (await isReady(log.metricsPort));
      progress.starting('The tunnel lost its connection and is reconnecting. It keeps its address.');
      await awaitReconnection(url, log, deps, signal);
    }
  } catch (error) {
    if (!child.ended.aborted) throw error;
    if (url) throw new Error(`cloudflared stopped (${log.lastError}). Wait for it to come back, ${ALTERNATIVES}`);
    requireGranted(log);
    return log.lastError;
  } finally {
    await child.stop();
  }
}

/** A tunnel is asked for over HTTPS, so the other protocol would fare no better. */
function requireGranted({ notGranted, lastError }: CloudflaredLog): void {
  if (notGranted === 'unreachable')
    throw new Error(`Cloudflare cannot be reached (${lastError}). Check the network, ${ALTERNATIVES}`);
  const why = {
    limited: 'Cloudflare limits how many tunnels a network may ask for, and this one has reached that limit (429).',
    refused: `Cloudflare gives out no tunnel at the moment (${lastError}).`,
  };
  if (notGranted) throw new TurnedAwayError(`${why[notGranted]} Wait, ${ALTERNATIVES}`);
}

/** Waits as long as the network is down. Throws if the tunnel is gone, or if only its own connection stays blocked. */
async function awaitReconnection(url: string, log: CloudflaredLog, deps: CloudflaredDeps, signal: AbortSignal) {
  let offlineAt = performance.now();
  for (; !(await isReady(log.metricsPort)); await sleep(WATCH_MS, undefined, { signal })) {
    if (log.isForgotten) throw new Error('Cloudflare has deleted the tunnel, so its address will change.');
    if (!isHttpError(await probe(url, deps.env, signal))) offlineAt = performance.now();
    if (performance.now() - offlineAt > BLOCKED_AFTER * deps.options.connect_seconds * 1000)
      throw new Error(`The network is up, but the tunnel does not reconnect (${log.lastError}).`);
  }
}

/** The command, with a program whose hash was checked just now. */
async function prepare(deps: CloudflaredDeps, progress: Progress, signal: AbortSignal): Promise<string[]> {
  const { paths, port, options, env } = deps;
  const folder = path.join(paths.stateDir, 'tunnel');
  const program = await verifiedProgram(chooseRelease(options), folder, { env, signal, onProgress: progress.starting });
  // Without a file of our own, the ingress rules of the user's would override --url.
  const config = path.join(folder, 'config.yml');
  writePrivate(config, '{}\n');
  signal.throwIfAborted();
  const flags = ['--config', config, '--no-autoupdate', '--metrics', '127.0.0.1:0', '--grace-period', '2s'];
  return [program, 'tunnel', ...flags, '--url', `http://127.0.0.1:${port}`];
}

async function awaitAnswer(url: string, deps: CloudflaredDeps, progress: Progress, signal: AbortSignal): Promise<void> {
  let problem: string | null = null;
  const answered = await pollUntil({ ms: ANSWER_TIMEOUT_MS, everyMs: 2000, signal }, async () => {
    problem = await probe(url, deps.env, signal);
    if (problem && !signal.aborted) progress.starting(`Waiting for the new address to answer (${problem}).`);
    return problem === null;
  });
  if (!answered)
    throw new Error(`${url} never answered (${problem}). Let DNS resolve trycloudflare.com, ${ALTERNATIVES}`);
}
