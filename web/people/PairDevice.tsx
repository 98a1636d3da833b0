import { type ReactElement, useEffect, useState } from 'react';
import { messageOf } from '../../server/contract/errors.ts';
import { reconnect } from '../api/live.ts';
import { Banner, Code, Empty, Loading, Screen, Section } from '../kit/index.ts';
import { pairThisDevice } from './this-device.ts';
import './people.css';

/** A device that is not paired gets no socket, so it polls until it is paired. */
const ASK_EVERY_MS = 1500;

export default function PairDevice(): ReactElement {
  const [code, setCode] = useState<string | null>(null);
  const [problem, setProblem] = useState<string | null>(null);

  useEffect(() => {
    async function ask(): Promise<void> {
      try {
        const pairing = await pairThisDevice();
        setCode(pairing.code);
        setProblem(null);
        if (!pairing.code) reconnect();
      } catch (error) {
        setProblem(messageOf(error));
        // Pairing may have been turned off meanwhile.
        reconnect();
      }
    }
    ask();
    const timer = setInterval(ask, ASK_EVERY_MS);
    return () => clearInterval(timer);
  }, []);

  return (
    <Screen root title="aipager">
      {problem && <Banner tone="warning">{problem}</Banner>}
      <Empty
        icon="device"
        title="Pair this device"
        action={
          code && (
            <output className="pairing-code mono" aria-label="Pairing code">
              {code}
            </output>
          )
        }
      >
        It sees nothing until its code is confirmed. The app then opens by itself.
      </Empty>
      {code ? (
        <>
          <Section title="On a paired device" padded>
            <p>Open Settings, then People. Tap Confirm a device, and type the code.</p>
          </Section>
          <Section title="Or on the machine" padded>
            <Code text={`aipager devices confirm ${code}`} copy />
          </Section>
        </>
      ) : (
        !problem && <Loading />
      )}
    </Screen>
  );
}
