import type { ReactElement } from 'react';
import type { System, TunnelState } from '../../server/contract/system.ts';
import { useLive } from '../api/live.ts';
import { Badge, Row, Section, type Tone } from '../kit/index.ts';
import { Sentence } from './Sentence.tsx';

type Look = { tone: Tone; word: string };

const PHASES: Record<TunnelState['phase'], Look> = {
  up: { tone: 'success', word: 'Up' },
  starting: { tone: 'accent', word: 'Starting' },
  failed: { tone: 'danger', word: 'Down' },
  off: { tone: 'neutral', word: 'Off' },
};

const badge = ({ tone, word }: Look): ReactElement => <Badge tone={tone}>{word}</Badge>;

/** Each link between the person and their machine. */
export function Connection({ tunnel, bot }: Pick<System, 'tunnel' | 'bot'>): ReactElement {
  const live = useLive((state) => state.connection === 'live');
  return (
    <Section title="Connection" footer={<Sentence text="`aipager doctor` on the machine checks every link." />}>
      <Row
        icon="device"
        title="This app"
        value={badge(live ? { tone: 'success', word: 'Live' } : { tone: 'warning', word: 'Offline' })}
      />
      <Row
        icon="globe"
        title="Address"
        subtitle={<Sentence text={tunnel.url ? `${new URL(tunnel.url).host} · ${tunnel.detail}` : tunnel.detail} />}
        value={badge(PHASES[tunnel.phase])}
      />
      <Row
        icon="send"
        title="Bot"
        subtitle={<Sentence text={bot.detail} />}
        value={bot.ok ? undefined : badge({ tone: 'danger', word: 'Trouble' })}
      />
    </Section>
  );
}
