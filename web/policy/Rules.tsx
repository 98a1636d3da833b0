import { type ReactElement, useState } from 'react';
import type { PolicyView } from '../../server/contract/policy.ts';
import { useMe, useWhyNot } from '../api/live.ts';
import { Badge, Literal, Row, Section } from '../kit/index.ts';
import { RuleSheet, type ScopedRule } from './RuleSheet.tsx';
import { fileName, isEditable, SCOPES, VERDICTS } from './wording.ts';

export function Rules({ view }: { view: PolicyView }): ReactElement {
  const { home } = useMe();
  const whyNot = useWhyNot('rules', 'change rules');
  const [open, setOpen] = useState<ScopedRule | 'new' | null>(null);
  const files = view.files.filter(({ rules }) => rules.length > 0);
  const isUseless = (source: string, text: string): boolean =>
    view.findings.some((finding) => finding.meant && finding.source === source && finding.rule === text);
  return (
    <>
      <Section title="Rules" footer="Deny beats ask, and ask beats allow, whichever file a rule is in.">
        {files.length === 0 && (
          <Row
            title="No rules yet"
            subtitle="Always on a request adds one, and aipager policy init writes a starter set."
          />
        )}
        <Row acts icon="plus" title="Add a rule" whyNot={whyNot} onClick={() => setOpen('new')} />
      </Section>
      {files.map(({ scope, source, muted, rules }) => (
        <Section
          key={source}
          title={SCOPES[scope]}
          footer={
            <>
              <Literal text={fileName(source, view, home)} />
              {muted && rules.some(({ list }) => list === 'allow') && `. Its allow rules do not count: ${muted}.`}
            </>
          }
        >
          {rules.map((rule, at) => (
            <Row
              key={at}
              title={<Literal className="mono" text={rule.text} />}
              subtitle={isUseless(source, rule.text) && 'It matches nothing'}
              value={
                <Badge tone={isUseless(source, rule.text) ? 'neutral' : VERDICTS[rule.list].tone}>
                  {VERDICTS[rule.list].list}
                </Badge>
              }
              onClick={whyNot || !isEditable(scope) ? undefined : () => setOpen({ ...rule, scope })}
            />
          ))}
        </Section>
      ))}
      {open && <RuleSheet view={view} rule={open === 'new' ? undefined : open} onClose={() => setOpen(null)} />}
    </>
  );
}
