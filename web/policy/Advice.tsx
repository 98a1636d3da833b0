import { type ReactElement, useState } from 'react';
import type { Finding, PolicyView, Suggestion } from '../../server/contract/policy.ts';
import { useMe, useWhyNot } from '../api/live.ts';
import { Button, Literal, markBidi, Row, Section, toast } from '../kit/index.ts';
import { useApi } from '../machines/use-api.ts';
import { RuleSheet, type ScopedRule } from './RuleSheet.tsx';
import { fileName, isEditable } from './wording.ts';

export function Findings({ view }: { view: PolicyView }): ReactElement | null {
  const { home } = useMe();
  const whyNot = useWhyNot('rules', 'change rules');
  const [open, setOpen] = useState<ScopedRule | null>(null);
  if (view.findings.length === 0) return null;

  function editorOf({ source, rule }: Finding): (() => void) | undefined {
    const file = view.files.find((candidate) => candidate.source === source);
    const found = file?.rules.find(({ text }) => text === rule);
    const scope = file?.scope;
    return !whyNot && found && scope && isEditable(scope) ? () => setOpen({ ...found, scope }) : undefined;
  }

  return (
    <>
      <Section title="Worth a look">
        {view.findings.map((finding, at) => (
          <Row
            key={at}
            icon="warning"
            tone={finding.kind === 'unreadable' || finding.meant ? 'danger' : 'warning'}
            title={<Literal className="mono" text={finding.rule ?? fileName(finding.source, view, home)} />}
            subtitle={markBidi(
              finding.message + (finding.rule === undefined ? '' : ` (${fileName(finding.source, view, home)})`),
            )}
            onClick={editorOf(finding)}
          />
        ))}
      </Section>
      {open && <RuleSheet view={view} rule={open} onClose={() => setOpen(null)} />}
    </>
  );
}

export function Suggestions({ view: { suggestions, workspace } }: { view: PolicyView }): ReactElement | null {
  const api = useApi();
  const whyNot = useWhyNot('rules', 'change rules');
  if (suggestions.length === 0 || !workspace) return null;

  async function accept({ rules }: Suggestion): Promise<void> {
    const add = rules.map((text) => ({ list: 'allow' as const, text }));
    await api('POST /api/policy/rules', { body: { workspace: workspace ?? undefined, scope: 'local', add } });
    toast('Allowed in this project');
  }

  return (
    <Section title="Suggestions" footer="With a rule, these run without asking, in this project only.">
      {suggestions.map((suggestion) => (
        <Row
          key={suggestion.rules.join()}
          title={<Literal className="mono prewrap" text={suggestion.rules.join('\n')} />}
          subtitle={`Approved ${suggestion.count} times`}
          trailing={
            <Button small whyNot={whyNot} onClick={() => accept(suggestion)}>
              Add rule
            </Button>
          }
        />
      ))}
    </Section>
  );
}
