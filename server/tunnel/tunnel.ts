import { isDeepStrictEqual } from 'node:util';
import { readToken } from '../config/token.ts';
import { tunnelMode } from '../config/tunnel-mode.ts';
import type { Health } from '../contract/control.ts';
import type { TunnelMode, TunnelState } from '../contract/system.ts';
import { describeTunnel } from '../contract/tunnel-text.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { cloudflareTunnel, type Network } from './cloudflared.ts';
import { type Attempt, type Report, supervise } from './supervise.ts';
import { tailscaleServe } from './tailscale.ts';

export type ManagedMode = Extract<TunnelMode, 'cloudflare' | 'tailscale'>;

export type Tunnel = {
  /** The public address, while there is one that works. Each change is published as an `address` event. */
  url(): string | null;
  state(): TunnelState;
  health(): Health;
  /** Follows the settings, token and port as they are now, and retries a failed tunnel at once. */
  reload(): void;
  /** Keeps a further tunnel to another port. Resolves once `signal` has ended it. */
  openForPreview(mode: ManagedMode, port: number, report: Report, signal: AbortSignal): Promise<void>;
  stop(): Promise<void>;
};

type TunnelDeps = Pick<Infrastructure, 'paths' | 'settings' | 'bus' | 'log'> & {
  /** The port that the daemon really holds, which differs from the setting when that one is busy. */
  port(): number;
};

const OFF = 'No public address. Open one with `aipager miniapp enable`.';

export function startTunnel({ paths, settings, bus, log, port }: TunnelDeps, env = process.env): Tunnel {
  let state: TunnelState = { mode: 'none', phase: 'off', url: null, detail: OFF };
  let applied: unknown;
  let current = new AbortController();
  let finished = Promise.resolve();
  let stopped = false;
  const network: Network = {};

  function set(next: TunnelState): void {
    const before = state;
    if (isDeepStrictEqual(before, next)) return;
    state = next;
    if (next.phase !== before.phase) log[next.phase === 'failed' ? 'warn' : 'info']({ url: next.url }, next.detail);
    if (next.url !== before.url) bus.publish({ type: 'address', url: next.url });
    bus.publish({ type: 'changed', topic: 'system' });
  }

  const attemptFor = (mode: ManagedMode, target: number, use: 'app' | 'preview'): Attempt =>
    mode === 'cloudflare'
      ? cloudflareTunnel({ paths, port: target, options: settings.get().miniapp.cloudflared, env, network })
      : tailscaleServe(target, env, use);

  function manage(mode: ManagedMode): void {
    const { signal } = current;
    const attempt = attemptFor(mode, port(), 'app');
    const report: Report = (next) => {
      if (!signal.aborted) set({ mode, ...next });
    };
    report({ phase: 'starting', url: null, detail: 'Starting the tunnel.' });
    finished = finished.then(() => supervise(attempt, report, signal));
  }

  function apply(retry: boolean): void {
    const { miniapp } = settings.get();
    const mode = tunnelMode(miniapp, readToken(paths, env) !== null);
    const wanted = [mode, port(), miniapp.url, mode === 'cloudflare' && miniapp.cloudflared];
    if (stopped || (!retry && isDeepStrictEqual(wanted, applied))) return;
    applied = wanted;
    current.abort();
    current = new AbortController();
    if (mode === 'cloudflare' || mode === 'tailscale') manage(mode);
    // Not probed: many proxies cannot be reached from the machine behind them.
    else if (mode === 'own' && miniapp.url) {
      const url = miniapp.url.replace(/\/+$/, '');
      set({ mode, phase: 'up', url, detail: `Your own address; its proxy must forward to 127.0.0.1:${port()}.` });
    } else set({ mode, phase: 'off', url: null, detail: OFF });
  }

  settings.onChange(() => apply(false));
  apply(false);

  return {
    url: () => state.url,
    state: () => state,
    health: () => ({ ok: state.phase === 'up' || state.phase === 'off', detail: describeTunnel(state) }),
    reload: () => apply(state.phase === 'failed'),
    openForPreview: (mode, target, report, signal) => supervise(attemptFor(mode, target, 'preview'), report, signal),
    stop() {
      stopped = true;
      current.abort();
      // A managed address dies with the daemon; the user's own does not.
      if (state.mode !== 'own') set({ mode: state.mode, phase: 'off', url: null, detail: 'The tunnel is closed.' });
      return finished;
    },
  };
}
