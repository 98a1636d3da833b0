import { type ReactElement, useState } from 'react';
import { whyHostIsBroad } from '../../server/contract/broad-hosts.ts';
import type { PolicyView, SandboxChange } from '../../server/contract/policy.ts';
import { useWhyNot } from '../api/live.ts';
import { IconButton, Literal, Row, Section } from '../kit/index.ts';
import { useApi } from '../machines/use-api.ts';
import { ExceptionSheet } from './ExceptionSheet.tsx';

/** The sandbox's exceptions: allowed hosts, and commands that may run outside it. */
export function Sandbox({ view }: { view: PolicyView }): ReactElement | null {
  const api = useApi();
  const { sandbox, domains, registries, escapes, workspace } = view;
  const whyNot = useWhyNot('security', 'change security settings');
  const [open, setOpen] = useState<'host' | 'escape' | null>(null);
  if (sandbox.state !== 'on') return null;

  const entry = (text: string, change: Omit<SandboxChange, 'allowed'>): ReactElement => (
    <Row
      key={text}
      title={<Literal className="mono" text={text} />}
      subtitle={change.domain && whyHostIsBroad(change.domain)}
      trailing={
        <IconButton
          icon="trash"
          kind="quiet"
          label={`Remove ${text}`}
          whyNot={whyNot}
          onClick={() => api('POST /api/policy/sandbox', { body: { ...change, allowed: false } })}
        />
      }
    />
  );

  return (
    <>
      <Section title="Hosts that commands may reach" footer="A running session gets a change when it restarts.">
        {registries && <Row title="Package registries" subtitle="Those that your package managers are set up with" />}
        {domains.map((domain) => entry(domain, { domain }))}
        <Row acts icon="plus" title="Allow a host" whyNot={whyNot} onClick={() => setOpen('host')} />
      </Section>
      {escapes && workspace && (
        <Section title="May leave the sandbox" footer="In this project, these run unasked, with all your access.">
          {escapes.map((prefix) => entry(prefix, { escape: { workspace, prefix } }))}
          <Row acts icon="plus" title="Remember a command" whyNot={whyNot} onClick={() => setOpen('escape')} />
        </Section>
      )}
      {open && <ExceptionSheet escapeIn={open === 'escape' ? workspace : null} onClose={() => setOpen(null)} />}
    </>
  );
}
