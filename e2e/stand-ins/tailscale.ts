import { type Run, startPuppet } from './puppet.ts';

type Served = { TCP: Record<string, object>; Web: Record<string, object>; AllowFunnel?: Record<string, boolean> };

const NAME = 'desk.tail0000.invalid';

const serving = (port: string, target: string): Served => ({
  TCP: { [port]: { HTTPS: true } },
  Web: { [`${NAME}:${port}`]: { Handlers: { '/': { Proxy: target } } } },
});

/** The `tailscale` command, on a machine whose user already funnels port 8443. */
export async function startTailscale(folder: string) {
  const machine = { state: 'Running', https: true, operator: true };
  const calls: string[][] = [];
  const config: Served & { Foreground: Record<string, Served> } = {
    ...serving('8443', 'http://127.0.0.1:3000'),
    AllowFunnel: { [`${NAME}:8443`]: true },
    Foreground: {},
  };

  async function serve({ args, out, err, gone, pid }: Run): Promise<number> {
    const port = args.find((arg) => arg.startsWith('--https='))?.slice(8) ?? '443';
    const entry = serving(port, args.at(-1) ?? '');
    if (!machine.operator) {
      err('sending serve config: Access denied: serve config denied\n');
      return 1;
    }
    if (args.includes('reset')) Object.assign(config, { TCP: {}, Web: {}, AllowFunnel: {} });
    else if (args.includes('--bg')) {
      Object.assign(config.TCP, entry.TCP);
      Object.assign(config.Web, entry.Web);
      delete config.AllowFunnel?.[`${NAME}:${port}`];
    } else if ([config, ...Object.values(config.Foreground)].some(({ TCP }) => TCP[port])) {
      err(`sending serve config: listener already exists for port ${port}\n`);
      return 1;
    } else {
      config.Foreground[pid] = entry;
      out(`Available within your tailnet:\n\nhttps://${NAME}:${port}/\n\nPress Ctrl+C to exit.\n`);
      await gone;
      delete config.Foreground[pid];
    }
    return 0;
  }

  const puppet = await startPuppet((run) => {
    const [command, subcommand] = run.args;
    calls.push(run.args);
    if (command === 'status') {
      const known = machine.state !== 'NeedsLogin';
      const CertDomains = known && machine.https ? [NAME] : null;
      run.out(JSON.stringify({ BackendState: machine.state, Self: { DNSName: known ? `${NAME}.` : '' }, CertDomains }));
    } else if (command === 'serve' && subcommand === 'status') run.out(JSON.stringify(config));
    else return command === 'serve' ? serve(run) : 1;
    return 0;
  });
  puppet.install(folder, 'tailscale');
  return { name: NAME, machine, config, calls, close: puppet.close };
}
