import { type ReactElement, useState } from 'react';
import type { Caps } from '../../server/contract/usage.ts';
import { useMe, useWhyNot } from '../api/live.ts';
import { money, Row, Section, Sheet, TextField } from '../kit/index.ts';
import { useApi } from '../machines/use-api.ts';

const CAPS = [
  { key: 'sessionUsd', title: 'Per session', subtitle: 'Over its whole life' },
  { key: 'dailyUsd', title: 'Per day', subtitle: 'All sessions together' },
] as const;
type Cap = (typeof CAPS)[number];

const FOOTER = 'At a cap, Claude’s next call waits and asks whether to go on.';
const SOME_PROJECTS = 'Caps apply to every project, and your role has only some.';

type Props = { caps: Caps; onSaved: () => Promise<void> };

function CapSheet({ cap, caps, onSaved, onClose }: Props & { cap: Cap; onClose: () => void }): ReactElement {
  const api = useApi();
  const [text, setText] = useState(caps[cap.key] > 0 ? String(caps[cap.key]) : '');
  // A phone's number pad may have a comma for its decimal mark.
  const isAmount = /^\d{0,9}([.,]\d{1,2})?$/.test(text.trim());
  const error = isAmount ? null : 'Enter an amount, such as 5 or 12.50.';

  async function save(): Promise<void> {
    await api('PATCH /api/usage/caps', { body: { [cap.key]: Number(text.replace(',', '.')) } });
    await onSaved();
    onClose();
  }

  return (
    <Sheet
      title={`Cap ${cap.title.toLowerCase()}`}
      onClose={onClose}
      submit={{ label: 'Save', whyNot: error, onClick: save }}
    >
      <TextField
        label="US dollars"
        inputMode="decimal"
        hint="Leave it empty for no cap."
        error={error}
        value={text}
        onChange={setText}
        autoFocus
      />
    </Sheet>
  );
}

export function CapSettings({ caps, onSaved }: Props): ReactElement {
  const { role } = useMe();
  const whyNot = useWhyNot('rules', 'change the caps') ?? (role.folders && SOME_PROJECTS);
  const [edited, setEdited] = useState<Cap | null>(null);
  return (
    <>
      <Section title="Caps" footer={FOOTER}>
        {CAPS.map((cap) => (
          <Row
            key={cap.key}
            title={cap.title}
            subtitle={cap.subtitle}
            value={caps[cap.key] > 0 ? money(caps[cap.key]) : 'None'}
            whyNot={whyNot}
            onClick={() => setEdited(cap)}
          />
        ))}
      </Section>
      {edited && <CapSheet cap={edited} caps={caps} onSaved={onSaved} onClose={() => setEdited(null)} />}
    </>
  );
}
