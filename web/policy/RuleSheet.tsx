import { type ReactElement, useState } from 'react';
import { whyRuleIsBroad } from '../../server/contract/broad-hosts.ts';
import { messageOf, Refusal } from '../../server/contract/errors.ts';
import type { ListName, PolicyView, RuleChange, RuleScope } from '../../server/contract/policy.ts';
import { useMe } from '../api/live.ts';
import { Banner, Choices, Literal, markBidi, Row, Section, Segmented, Sheet, TextField } from '../kit/index.ts';
import { useApi } from '../machines/use-api.ts';
import { fileName, isEditable, SCOPES, VERDICTS } from './wording.ts';

export type ScopedRule = { scope: RuleScope; list: ListName; text: string };

const LISTS = (['deny', 'ask', 'allow'] as const).map((value) => ({ value, label: VERDICTS[value].list }));

type Props = { view: PolicyView; rule?: ScopedRule; onClose: () => void };

/** Adds a rule, or changes or removes the given one. */
export function RuleSheet({ view, rule, onClose }: Props): ReactElement {
  const api = useApi();
  const { home } = useMe();
  const [text, setText] = useState(rule?.text ?? '');
  const [list, setList] = useState<ListName>(rule?.list ?? 'deny');
  const [scope, setScope] = useState<RuleScope>(rule?.scope ?? (view.workspace ? 'local' : 'config'));
  const [error, setError] = useState<string | null>(null);
  const [savedWith, setSavedWith] = useState<string | null>(null);
  const finding = rule && view.findings.find((one) => one.rule === rule.text && one.meant);
  const [meant, setMeant] = useState(finding?.meant ?? []);
  const warning = list === 'allow' && whyRuleIsBroad(text);
  const places = view.files.flatMap(({ scope: value, source }) =>
    !isEditable(value) || (rule && value !== rule.scope)
      ? []
      : [{ value, title: SCOPES[value], subtitle: <Literal text={fileName(source, view, home)} /> }],
  );

  async function send(add: RuleChange['add']): Promise<void> {
    const remove = rule && { list: rule.list, text: rule.text };
    try {
      const saved = await api('POST /api/policy/rules', {
        body: { workspace: view.workspace ?? undefined, scope, remove, add },
      });
      if (saved.warning && saved.warning !== warning) setSavedWith(saved.warning);
      else onClose();
    } catch (failure) {
      setError(messageOf(failure));
      setMeant((failure instanceof Refusal && failure.meant) || []);
    }
  }

  if (savedWith) {
    return (
      <Sheet title="Saved, but worth a look" onClose={onClose} submit={{ label: 'Done', onClick: onClose }}>
        <Banner tone="warning">{markBidi(savedWith)}</Banner>
      </Sheet>
    );
  }
  return (
    <Sheet
      title={rule ? 'Edit the rule' : 'Add a rule'}
      onClose={onClose}
      secondary={rule && { label: 'Remove', kind: 'danger', onClick: () => send([]) }}
      submit={{
        label: warning ? 'Save anyway' : 'Save',
        whyNot: !text.trim() && 'Write the rule first.',
        onClick: () => send([{ list, text: text.trim() }]),
      }}
    >
      <Segmented label="List" options={LISTS} value={list} onChange={setList} />
      <TextField
        mono
        label="Rule"
        placeholder="Bash(git push *)"
        hint="Such as Bash(npm test *), Read(.env), Edit(src/**) or WebFetch(domain:example.com)."
        error={error}
        value={text}
        onChange={(next) => {
          setText(next);
          setError(null);
          setMeant([]);
        }}
      />
      {meant.length > 0 && (
        <Section>
          <Row
            acts
            icon="check"
            title={meant.length > 1 ? 'Save these instead' : 'Save this instead'}
            subtitle={<Literal className="mono prewrap" text={meant.join('\n')} />}
            onClick={() => send(meant.map((one) => ({ list, text: one })))}
          />
        </Section>
      )}
      {warning && <Banner tone="warning">{warning}</Banner>}
      <Section title="Applies to">
        <Choices label="Applies to" choices={places} value={scope} onChange={setScope} />
      </Section>
    </Sheet>
  );
}
