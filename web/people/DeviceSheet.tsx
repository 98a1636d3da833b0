import { type ReactElement, useState } from 'react';
import type { Device, DeviceList } from '../../server/contract/people.ts';
import { api } from '../api/client.ts';
import { confirm, markBidi, Sheet, TextField, toast } from '../kit/index.ts';

export const label = ({ name, person }: Device): string => markBidi(`${person.name}'s ${name}`);

/** What taking this device off the list really does. */
function removalOf(device: Device, { required, devices }: DeviceList): Parameters<typeof confirm>[0] {
  const name = label(device);
  if (!required) {
    const text = 'This signs nobody out: device pairing is off. Once it is on, this device will need a code.';
    return { title: `Forget ${name}?`, text, action: 'Forget' };
  }
  if (!device.paired)
    return { title: `Refuse ${name}?`, text: 'Its code stops working. It can ask again.', action: 'Refuse' };
  if (!device.isCurrent)
    return {
      title: `Revoke ${name}?`,
      text: 'It is signed out at once, and needs a new code to come back.',
      action: 'Revoke',
    };
  const hasOther = devices.some((other) => other.paired && !other.isCurrent && other.person.id === device.person.id);
  const way = hasOther
    ? 'on another of your devices, or at the machine'
    : 'at the machine, or by someone who manages your devices. You have no other device';
  const text = `You are signed out here at once. To come back, a new code must be confirmed ${way}.`;
  return { title: 'Revoke the device you are using?', text, action: 'Revoke' };
}

type Props = { device: Device; facts: string; list: DeviceList; onClose: () => void };

export function DeviceSheet({ device, facts, list, onClose }: Props): ReactElement {
  const [name, setName] = useState(device.name);
  const params = { id: device.id };
  const removal = removalOf(device, list);

  async function rename(): Promise<void> {
    await api('PATCH /api/devices/:id', { params, body: { name } });
    onClose();
  }

  async function remove(): Promise<void> {
    if (!(await confirm({ ...removal, danger: true }))) return;
    // Pairing may have been switched meanwhile, so the reply says what happened.
    const { signedOut } = await api('DELETE /api/devices/:id', { params });
    toast(signedOut ? 'Signed out' : 'Removed. Nobody was signed out.');
    onClose();
  }

  return (
    <Sheet
      title={label(device)}
      onClose={onClose}
      secondary={{ label: removal.action, kind: 'danger', onClick: remove }}
      submit={{
        label: 'Rename',
        whyNot: (!name.trim() || name.trim() === device.name) && 'Type another name first.',
        onClick: rename,
      }}
    >
      <p className="hint">
        {device.isCurrent && 'This is the device you are using. '}
        {facts}
      </p>
      <TextField label="Name" maxLength={64} value={name} onChange={setName} />
    </Sheet>
  );
}
