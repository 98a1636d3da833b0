import { type ReactElement, useState } from 'react';
import { messageOf } from '../../server/contract/errors.ts';
import type { Device, DeviceList } from '../../server/contract/people.ts';
import { api } from '../api/client.ts';
import { useCan } from '../api/live.ts';
import { ago, Badge, clock, navigate, Row, Section, Sheet, TextField, toast } from '../kit/index.ts';
import { DeviceSheet, label } from './DeviceSheet.tsx';

function factsOf({ id, paired, pairedAt, seenAt }: Device): string {
  if (!paired) return `Waiting to be confirmed · asked ${ago(seenAt)} · ${id}`;
  return [`Seen ${ago(seenAt)}`, pairedAt && `paired ${clock(pairedAt)}`, id].filter(Boolean).join(' · ');
}

export function Devices({ required, devices }: DeviceList): ReactElement {
  const [confirming, setConfirming] = useState(false);
  const [openId, setOpenId] = useState<string | null>(null);
  const canSwitch = useCan('security');
  const open = devices.find(({ id }) => id === openId);
  return (
    <>
      <Section
        title="Devices"
        footer={
          required
            ? 'A new device sees nothing until its code is confirmed.'
            : 'Device pairing is off, so any device of a member can sign in, listed here or not.'
        }
      >
        {devices.map((device) => (
          <Row
            key={device.id}
            icon="device"
            tone={device.paired ? 'accent' : 'warning'}
            title={label(device)}
            subtitle={
              <>
                {device.isCurrent && <Badge tone="accent">This device</Badge>} {factsOf(device)}
              </>
            }
            onClick={() => setOpenId(device.id)}
          />
        ))}
        {!required && canSwitch && <Row icon="shield" title="Turn pairing on" onClick={() => navigate('security')} />}
        {required && <Row acts icon="plus" title="Confirm a device" onClick={() => setConfirming(true)} />}
      </Section>
      {open && (
        <DeviceSheet device={open} facts={factsOf(open)} list={{ required, devices }} onClose={() => setOpenId(null)} />
      )}
      {confirming && <ConfirmSheet onClose={() => setConfirming(false)} />}
    </>
  );
}

/** The code is typed, never tapped from a list, so that nobody confirms a device they are not looking at. */
function ConfirmSheet({ onClose }: { onClose: () => void }): ReactElement {
  const [code, setCode] = useState('');
  const [error, setError] = useState<string | null>(null);

  async function submit(): Promise<void> {
    try {
      toast(`Paired ${label(await api('POST /api/devices/confirm', { body: { code } }))}`);
      onClose();
    } catch (failure) {
      setError(messageOf(failure));
    }
  }

  return (
    <Sheet
      title="Confirm a device"
      onClose={onClose}
      submit={{ label: 'Pair it', whyNot: !code.trim() && 'Type the code first.', onClick: submit }}
    >
      <TextField
        mono
        autoFocus
        label="Code on the new device"
        hint="Open the app on the new device to see it."
        autoCapitalize="characters"
        maxLength={40}
        value={code}
        error={error}
        onChange={setCode}
        onEnter={submit}
      />
    </Sheet>
  );
}
