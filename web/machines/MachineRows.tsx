import type { ReactElement } from 'react';
import { useLive } from '../api/live.ts';
import { Badge, clock, Row, Section } from '../kit/index.ts';
import { TextWithCode } from '../settings/TextWithCode.tsx';

/** In Settings: each link, and the role that the reader has behind it. */
export function MachineRows(): ReactElement | null {
  const linked = useLive((state) => state.linked);
  if (!linked?.machines.length) return null;
  const footer = `Links are added and removed on ${linked.hub}, with \`aipager machines\`. The other settings here are ${linked.hub}’s.`;
  return (
    <Section title="Machines" footer={<TextWithCode text={footer} />}>
      {linked.machines.map(({ name, offlineSince, linkProblem, version, me }) => {
        const facts = [
          offlineSince !== null && `Since ${clock(offlineSince)}`,
          version && `aipager ${version}`,
          me ? `you are ${me.role.name} there` : 'no access for you',
        ];
        return (
          <Row
            key={name}
            icon="server"
            title={name}
            subtitle={<TextWithCode text={linkProblem ?? facts.filter(Boolean).join(' · ')} />}
            value={
              offlineSince === null ? (
                <Badge tone="success">Online</Badge>
              ) : (
                <Badge tone={linkProblem ? 'danger' : 'neutral'}>Offline</Badge>
              )
            }
          />
        );
      })}
    </Section>
  );
}
