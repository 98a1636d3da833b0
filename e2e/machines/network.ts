import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { orNull } from '../../server/contract/errors.ts';
import type { World } from '../harness/start-world.ts';
import { until } from '../harness/until.ts';

export type Network = Awaited<ReturnType<typeof startNetwork>>;

/** Of a range that is kept for documentation. Only the two namespaces have it. */
const ADDRESSES = { near: '192.0.2.1', far: '192.0.2.2' };
const PORT = 2222;
const USER = os.userInfo();
const IS_ROOT = USER.uid === 0;
const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
const script = (file: string, words: string[]) =>
  fs.writeFileSync(file, `#!/bin/sh\nexec ${words.map(quote).join(' ')} "$@"\n`, { mode: 0o755 });

/** An ordinary user gets namespaces inside one of their own, where they are root until they step back to their own id. */
const enter = (pid: number) => [
  'nsenter',
  `--target=${pid}`,
  '--net',
  ...(IS_ROOT ? [] : ['--user', '--preserve-credentials']),
];
const asUser = IS_ROOT ? [] : ['unshare', '--user', `--map-user=${USER.uid}`, `--map-group=${USER.gid}`];

/** A process that keeps a namespace open until its input ends. */
async function hold(words: string[], env: object): Promise<ChildProcess> {
  const holder = spawn(words[0], [...words.slice(1), 'sh', '-c', 'echo && exec cat'], { env: { ...env } });
  const [ready] = await Promise.race([once(holder.stdout, 'data'), once(holder.stderr, 'data')]);
  if (String(ready).trim()) throw new Error(`No network namespace can be made here: ${ready}`);
  return holder;
}

/**
 * Two network namespaces with a cable between them. `near`'s ssh runs in one, and in the other a real sshd that logs
 * in to `far`'s home. The daemons stay outside, where their stand-ins are.
 */
export async function startNetwork(near: World, far: World, host = 'far') {
  const env = { PATH: near.env.PATH };
  const run = (...words: string[]) => String(execFileSync(words[0], words.slice(1), { env, stdio: 'pipe' }));
  const nearSide = await hold(['unshare', '--net', ...(IS_ROOT ? [] : ['--map-root-user'])], env);
  const farSide = await hold([...enter(nearSide.pid), 'unshare', '--net'], env);
  const ip = (side: ChildProcess, words: string) => run(...enter(side.pid), 'ip', ...words.split(' '));
  ip(nearSide, `link add cable type veth peer name cable netns ${farSide.pid}`);
  for (const [side, address] of [
    [nearSide, ADDRESSES.near],
    [farSide, ADDRESSES.far],
  ] as const) {
    ip(side, `address add ${address}/24 dev cable`);
    ip(side, 'link set cable up');
  }

  const folder = fs.mkdtempSync(path.join(far.root, 'ssh-'));
  const file = (name: string) => path.join(folder, name);
  function newKey(name: string): string {
    for (const old of [name, `${name}.pub`]) fs.rmSync(file(old), { force: true });
    run('ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', file(name));
    return fs.readFileSync(file(`${name}.pub`), 'utf8').trim();
  }
  const [hostKey, userKey] = [newKey('host'), newKey('user')];
  script(path.join(far.bin, 'aipager'), [far.node, far.program]);
  const variables = Object.entries(far.env).map(([name, value]) => `"${name}=${value}"`);
  const settings = [
    `ListenAddress ${ADDRESSES.far}:${PORT}`,
    `HostKey ${file('host')}`,
    `AuthorizedKeysFile ${file('authorized_keys')}`,
    `SetEnv ${variables.join(' ')}`,
    ...['PidFile none', 'StrictModes no', 'UsePAM no', 'PermitUserRC no', 'LogLevel ERROR'],
  ];
  fs.writeFileSync(file('sshd_config'), settings.join('\n'));
  if (IS_ROOT) fs.mkdirSync('/run/sshd', { recursive: true });

  // ssh finds its configuration by the password file and not by HOME, so each host gets a script that names ours.
  const hosts = path.join(near.root, 'ssh-hosts');
  fs.mkdirSync(hosts, { recursive: true });
  const ssh = run('sh', '-c', 'PATH=/usr/local/bin:/usr/bin command -v ssh').trim();
  script(path.join(hosts, host), [...enter(nearSide.pid), ...asUser, ssh, '-F', file('config')]);
  const choose = `#!/bin/sh\nfor word; do [ -f ${quote(hosts)}/"\${word#*@}" ] && exec ${quote(hosts)}/"\${word#*@}" "$@"; done\nexit 255\n`;
  fs.writeFileSync(path.join(near.bin, 'ssh'), choose, { mode: 0o755 });

  let sshd: ChildProcess;
  const inside = (side: ChildProcess) => {
    const namespaceOf = (pid: string | number) => orNull(() => fs.readlinkSync(`/proc/${pid}/ns/net`));
    const own = namespaceOf(side.pid);
    const pids = fs.readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && own && namespaceOf(pid) === own);
    return pids.map(Number).filter((pid) => pid !== side.pid);
  };
  const kill = (pids: number[]) => pids.filter((pid) => orNull(() => process.kill(pid, 'SIGKILL'))).length;

  const network = {
    destination: `${USER.username}@${host}`,
    /** `options` go before the key, as a restricted command does. Null takes the key away. */
    authorize: (options: string | null = '') =>
      fs.writeFileSync(file('authorized_keys'), options === null ? '' : `${options} ${userKey}\n`.trimStart()),
    /** What the near side believes the far side's key to be. */
    know: (key: 'right' | 'none' | 'other') =>
      fs.writeFileSync(
        file('known_hosts'),
        key === 'none' ? '' : `${host} ${key === 'right' ? hostKey : newKey('other')}\n`,
      ),
    /** For later connections: each way takes half of it. The kernel's own delay, netem, is not on every machine. */
    setRoundTrip(ms: number) {
      const delay = [process.execPath, path.join(import.meta.dirname, 'delay.mjs')].map(quote).join(' ');
      const lines = [
        ...[`HostName ${ADDRESSES.far}`, `Port ${PORT}`, `HostKeyAlias ${host}`, `IdentityFile ${file('user')}`],
        ...[
          `UserKnownHostsFile ${file('known_hosts')}`,
          'GlobalKnownHostsFile none',
          'IdentitiesOnly yes',
          'IdentityAgent none',
        ],
        ...(ms > 0 ? [`ProxyCommand ${delay} %h %p ${ms / 2}`] : []),
      ];
      fs.writeFileSync(file('config'), lines.join('\n'));
    },
    /** Packets vanish and neither end is told, as when a laptop's lid is shut. */
    cut: () => void ip(farSide, 'link set cable down'),
    mend: () => void ip(farSide, 'link set cable up'),
    /** Ends the ssh clients. False if there were none. */
    reset: () => kill(inside(nearSide)) > 0,
    /** With its connections. */
    stopSshd: () => until('sshd to end', () => kill(inside(farSide)) === 0),
    async startSshd() {
      const [program, ...words] = [
        ...enter(farSide.pid),
        ...asUser,
        '/usr/sbin/sshd',
        '-D',
        '-e',
        '-f',
        file('sshd_config'),
      ];
      let said = '';
      sshd = spawn(program, words, { env, stdio: ['ignore', 'ignore', 'pipe'] });
      sshd.stderr.on('data', (data) => (said += data));
      const listens = () => / 0A /.test(fs.readFileSync(`/proc/${farSide.pid}/net/tcp`, 'utf8'));
      await until('sshd', listens, () => said);
    },
    /** Runs a command through ssh, as the near side's user could. */
    ssh: (...command: string[]) => [path.join(hosts, host), '-o', 'BatchMode=yes', network.destination, ...command],
    close() {
      kill([...inside(nearSide), ...inside(farSide), nearSide.pid, farSide.pid]);
    },
  };
  network.authorize();
  network.know('right');
  network.setRoundTrip(0);
  await network.startSshd();
  return network;
}
