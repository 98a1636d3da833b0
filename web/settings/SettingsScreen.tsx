import type { ReactElement } from 'react';
import { useCan } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { Loaded, navigate, Row, Screen, Section } from '../kit/index.ts';
import { MachineRows } from '../machines/MachineRows.tsx';
import { Connection } from './Connection.tsx';
import { NotificationSettings } from './NotificationSettings.tsx';
import { Updates } from './Updates.tsx';

export default function SettingsScreen(): ReactElement {
  const system = useResource('GET /api/system');
  const canUpdate = useCan('updates');
  return (
    <Screen title="Settings">
      <Loaded resource={system}>
        {({ tunnel, bot, notifications, version }) => (
          <>
            <Connection tunnel={tunnel} bot={bot} />
            <MachineRows />
            {canUpdate ? (
              <Updates movesAddress={tunnel.mode === 'cloudflare'} />
            ) : (
              <Section title="Updates" footer="Admins install updates.">
                <Row icon="bolt" title="aipager" value={version} />
              </Section>
            )}
            <NotificationSettings notifications={notifications} onSaved={system.reload} />
            <Section title="Safety">
              <Row icon="shield" title="Policy" subtitle="What runs unasked" onClick={() => navigate('policy')} />
              <Row icon="people" title="People" subtitle="Roles and devices" onClick={() => navigate('people')} />
              <Row icon="lock" title="Security" subtitle="Codes and guards" onClick={() => navigate('security')} />
            </Section>
          </>
        )}
      </Loaded>
    </Screen>
  );
}
