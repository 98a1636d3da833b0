import http from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { Paths } from '../config/paths.ts';
import { writePrivate } from '../config/private-file.ts';
import { verifiedProgram } from './download.ts';
import { spawnLeashed } from './leash.ts';
import { probe } from './probe.ts';
import { type CloudflaredOptions, chooseRelease } from './release.ts';
import type { Attempt } from './supervise.ts';

type Setup = { paths: Pick<Paths, 'stateDir'>; port: number; options: CloudflaredOptions; env: NodeJS.ProcessEnv };

const Ready = z.object({ readyConnections: z.number().positive() });
const Quick = z.object({ hostname: z.string().regex(/^[\w.:-]+$/) });
const METRICS = /Starting metrics server on 127\.0\.0\.1:(\d+)\/metrics/;
const TROUBLE = / (?:ERR|FTL) (.*)|^(?!\S+ (?:DBG|INF|WRN) )(\S.*)/;

const ANSWER_PATIENCE_MS = 90_000;
const WATCH_MS = 3000;

/** A Cloudflare quick tunnel, on a new hostname at each attempt. */
export function cloudflareTunnel({ paths, port, options, env }: Setup): Attempt {
  const folder = path.join(paths.stateDir, 'tunnel');
  const connectMs = options.connect_seconds * 1000;
  // Quick tunnels insist on QUIC, which many networks block, and do not fall back by themselves.
  let protocol: 'quic' | 'http2' = 'quic';

  return async (progress, stopped) => {
    const job = { env, signal: stopped, onProgress: progress.starting };
    const program = await verifiedProgram(chooseRelease(options), folder, job);
    // Without a file of our own, the ingress rules of the user's would override --url.
    const config = path.join(folder, 'config.yml');
    writePrivate(config, '{}\n');
    stopped.throwIfAborted();

    let metricsPort = 0;
    let trouble = 'it gave no reason';
    const flags = ['--config', config, '--no-autoupdate', '--metrics', '127.0.0.1:0', '--grace-period', '2s'];
    const child = spawnLeashed(
      [program, 'tunnel', ...flags, '--protocol', protocol, '--url', `http://127.0.0.1:${port}`],
      Object.fromEntries(Object.entries(env).filter(([name]) => !/^(TUNNEL|AIPAGER)_/.test(name))),
      (line) => {
        metricsPort ||= Number(METRICS.exec(line)?.[1] ?? 0);
        trouble = TROUBLE.exec(line)?.slice(1).join('').slice(0, 300) ?? trouble;
      },
    );
    const signal = AbortSignal.any([stopped, child.ended]);
    const isReady = async (): Promise<boolean> => Ready.safeParse(await metric(metricsPort, '/ready')).success;

    async function connect(): Promise<void> {
      if (await within(connectMs, 250, isReady, signal)) return;
      const tried = protocol;
      protocol = tried === 'quic' ? 'http2' : 'quic';
      throw new Error(
        `cloudflared could not connect over ${tried} (${trouble}); ${protocol} is next. A firewall must let port 7844 out.`,
      );
    }

    async function awaitAnswer(url: string): Promise<void> {
      let problem: string | null = null;
      const answers = async (): Promise<boolean> => {
        problem = await probe(url, env, signal);
        if (problem) progress.starting(`Waiting for the new address to answer (${problem}).`);
        return problem === null;
      };
      if (await within(ANSWER_PATIENCE_MS, 2000, answers, signal)) return;
      throw new Error(`${url} never answered (${problem}). Check that no DNS filter blocks trycloudflare.com.`);
    }

    try {
      progress.starting('Connecting to Cloudflare.');
      await connect();
      const quick = Quick.safeParse(await metric(metricsPort, '/quicktunnel'));
      if (!quick.success) throw new Error('cloudflared named no address. See `aipager logs`.');
      const url = `https://${quick.data.hostname}`;
      // A lookup before the name exists is cached as missing for half an hour, also for phones on that resolver.
      progress.starting(`Giving the new address ${options.dns_seconds} s to reach DNS.`);
      await sleep(options.dns_seconds * 1000, undefined, { signal });
      for (;;) {
        await awaitAnswer(url);
        progress.up(url, `Cloudflare quick tunnel, over ${protocol}.`);
        do await sleep(WATCH_MS, undefined, { signal });
        while (await isReady());
        progress.starting('The tunnel lost its connection and is reconnecting.');
        await connect();
      }
    } catch (error) {
      if (!child.ended.aborted) throw error;
      throw new Error(
        `cloudflared stopped (${trouble}). If this goes on, use \`aipager miniapp enable\` with --tailscale or --url.`,
      );
    } finally {
      await child.stop();
    }
  };
}

/** Whether `holds` came true in time. */
async function within(ms: number, every: number, holds: () => Promise<boolean>, signal: AbortSignal): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (!(await holds())) {
    if (performance.now() > deadline) return false;
    await sleep(every, undefined, { signal });
  }
  return true;
}

/** A reply of cloudflared's metrics server, or null while it gives none. */
async function metric(port: number, route: string): Promise<unknown> {
  if (!port) return null;
  const options = { host: '127.0.0.1', port, path: route, agent: false, signal: AbortSignal.timeout(10_000) };
  return new Promise<http.IncomingMessage>((resolve, reject) => http.get(options, resolve).on('error', reject))
    .then(json)
    .catch(() => null);
}
