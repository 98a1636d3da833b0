import type { ReactElement } from 'react';
import type { System, TunnelState } from '../../server/contract/system.ts';
import { useLive } from '../api/live.ts';
import { Badge, Row, Section, type Tone } from '../kit/index.ts';
import { TextWithCode } from './TextWithCode.tsx';

type Style = { tone: Tone; word: string };

const PHASES: Record<TunnelState['phase'], Style> = {
  up: { tone: 'success', word: 'Up' },
  starting: { tone: 'accent', word: 'Starting' },
  failed: { tone: 'danger', word: 'Down' },
  off: { tone: 'neutral', word: 'Off' },
};

const UNTRIED: Style = { tone: 'neutral', word: 'Not checked' };
/** While the app is offline, all that it has of the machine is old. */
const UNKNOWN: Style = { tone: 'neutral', word: 'Unknown' };

const badge = ({ tone, word }: Style): ReactElement => <Badge tone={tone}>{word}</Badge>;

/** The state of the app's socket, the tunnel and the bot. */
export function Connection({ tunnel, bot }: Pick<System, 'tunnel' | 'bot'>): ReactElement {
  const live = useLive((state) => state.connection === 'live');
  // The daemon does not try an address that it may be unable to reach itself. An app that came in through it has.
  const isInUse = live && tunnel.url !== null && new URL(tunnel.url).origin === location.origin;
  const isUntried = tunnel.phase === 'up' && !tunnel.isReached && !isInUse;
  const address = [
    tunnel.url && `${new URL(tunnel.url).host} ·`,
    tunnel.detail,
    isUntried && 'Open the app from the bot to try it.',
  ];
  return (
    <Section title="Connection" footer={<TextWithCode text="`aipager doctor` on the machine checks each part." />}>
      <Row
        icon="device"
        title="This app"
        value={badge(live ? { tone: 'success', word: 'Live' } : { tone: 'warning', word: 'Offline' })}
      />
      <Row
        icon="globe"
        title="Address"
        subtitle={<TextWithCode text={address.filter(Boolean).join(' ')} />}
        value={badge(!live ? UNKNOWN : isUntried ? UNTRIED : PHASES[tunnel.phase])}
      />
      <Row
        icon="send"
        title="Bot"
        subtitle={<TextWithCode text={bot.detail} />}
        value={!live ? badge(UNKNOWN) : bot.ok ? undefined : badge({ tone: 'danger', word: 'Trouble' })}
      />
    </Section>
  );
}
