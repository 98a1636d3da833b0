import { type ReactElement, useState } from 'react';
import type { PolicyView } from '../../server/contract/policy.ts';
import { useWhyNot } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { CodeField, Row, Section, Sheet, toast } from '../kit/index.ts';
import { useApi } from '../machines/use-api.ts';

const OFFERS = {
  unattended: {
    heading: 'Recommended',
    icon: 'shield',
    title: 'Let Claude work unattended',
    footer:
      'Edits and sandboxed commands run unasked in every project. What publishes, leaves the project, is high risk or plainly cannot be undone asks. Credentials stay closed.',
    done: 'Claude now works unattended. A running session may ask for a restart.',
  },
  laptop: {
    heading: undefined,
    icon: 'bell',
    title: 'Stop working unattended',
    footer: 'Goes back to the laptop preset.',
    done: 'Back to the laptop preset',
  },
} as const;

/** One tap into the unattended preset, or back out of it, for those who may change security settings. */
export function PresetOffer({ view: { offeredPreset: preset } }: { view: PolicyView }): ReactElement | null {
  const api = useApi();
  const whyNot = useWhyNot('security', 'change security settings');
  const needsCode = useResource('GET /api/security').data?.changeNeedsCode && preset === 'unattended';
  const [code, setCode] = useState<string | null>(null);
  if (!preset || whyNot) return null;
  const { heading, icon, title, footer, done } = OFFERS[preset];

  const choose = async (): Promise<void> => {
    await api('POST /api/policy/preset', { body: { preset, code: code?.trim() } });
    setCode(null);
    toast(done);
  };

  return (
    <>
      <Section title={heading} footer={footer}>
        <Row acts icon={icon} title={title} onClick={needsCode ? () => setCode('') : choose} />
      </Section>
      {code !== null && (
        <Sheet
          title={title}
          onClose={() => setCode(null)}
          submit={{ label: 'Switch', whyNot: !code.trim() && 'Type the code first.', onClick: choose }}
        >
          <CodeField value={code} onChange={setCode} />
        </Sheet>
      )}
    </>
  );
}
