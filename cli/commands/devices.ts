import type { Command } from 'commander';
import type { DeviceList } from '../../server/contract/people.ts';
import { callDaemon } from '../daemon.ts';
import { viaDaemonOrOffline } from '../daemon-or-offline.ts';
import { say, show, table } from '../output.ts';

export function define(program: Command): void {
  const devices = program.command('devices').description('paired devices, and the links that `open` gives');
  devices.command('ls').description('list paired and waiting devices').option('--json', 'print JSON').action(list);
  devices
    .command('confirm')
    .description('pair a new device')
    .argument('<code...>', 'the pairing code that it shows')
    .action(confirm);
  devices
    .command('revoke')
    .description('unpair a device, which signs it out while pairing is on')
    .argument('<id>', 'from `devices ls`')
    .action(revoke);
  devices.command('revoke-links').description('end every link that `start` and `open` have given').action(revokeLinks);
}

function deviceLines({ required, devices }: DeviceList): string[] {
  const rows = devices.map(({ id, paired, pairedAt, seenAt, name, person }) => [
    id,
    paired ? 'paired' : 'waiting',
    pairedAt ? new Date(pairedAt).toLocaleString() : '-',
    new Date(seenAt).toLocaleString(),
    name,
    `${person.name} (${person.id})`,
  ]);
  return [
    ...(rows.length > 0 ? table([['ID', 'STATE', 'PAIRED', 'SEEN', 'DEVICE', 'PERSON'], ...rows]) : ['No devices.']),
    ...(required ? [] : ['Device pairing is off. Turn it on with security.device_pairing.enabled in config.yaml.']),
  ];
}

const listed = (): Promise<DeviceList> =>
  viaDaemonOrOffline(callDaemon('GET /api/devices'), ({ devices, actor }) => devices.list(actor));

async function list(options: { json?: boolean }): Promise<void> {
  const found = await listed();
  show(options, found, () => deviceLines(found));
}

async function confirm(groups: string[]): Promise<void> {
  const code = groups.join('');
  const { name, person } = await viaDaemonOrOffline(
    callDaemon('POST /api/devices/confirm', { body: { code } }),
    ({ devices, actor }) => devices.confirm(actor, code),
  );
  say(`Paired ${person.name}'s ${name}.`);
}

async function revoke(id: string): Promise<void> {
  const { signedOut } = await viaDaemonOrOffline(
    callDaemon('DELETE /api/devices/:id', { params: { id } }),
    ({ devices, actor }) => devices.revoke(actor, id),
  );
  if (signedOut) return say('The device is signed out.');
  if ((await listed()).required) return say('The device was only waiting. Its pairing code no longer works.');
  say(
    'The device is forgotten, but it is still signed in: device pairing is off.',
    'To lock it out, turn on security.device_pairing.enabled in config.yaml, then check `aipager devices ls` again.',
  );
}

async function revokeLinks(): Promise<void> {
  await viaDaemonOrOffline(callDaemon('DELETE /api/links'), ({ devices, actor }) => devices.revokeLinks(actor));
  say('Earlier links no longer work. Get a new one with `aipager open`.');
}
