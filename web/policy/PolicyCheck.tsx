import { type ReactElement, useState } from 'react';
import type { Decision } from '../../server/contract/decision.ts';
import { inputFor } from '../../server/contract/trial-input.ts';
import { useMe } from '../api/live.ts';
import {
  Badge,
  Button,
  Code,
  Literal,
  markBidi,
  Section,
  Segmented,
  TextField,
  useAction,
  useDraft,
} from '../kit/index.ts';
import { useApi } from '../machines/use-api.ts';
import { RiskBadge } from '../request/RiskBadge.tsx';
import { fileName, VERDICTS } from './wording.ts';

const TOOLS = {
  Bash: { label: 'Run', field: 'Command', example: 'git push origin main' },
  Read: { label: 'Read', field: 'Path', example: '.env' },
  Edit: { label: 'Edit', field: 'Path', example: 'src/app.ts' },
  WebFetch: { label: 'Fetch', field: 'Address', example: 'https://example.com' },
};
type Tool = keyof typeof TOOLS;
const TABS = (['Bash', 'Read', 'Edit', 'WebFetch'] as const).map((value) => ({ value, label: TOOLS[value].label }));

export function PolicyCheck({ workspace }: { workspace: string }): ReactElement {
  const api = useApi();
  const { home } = useMe();
  const [tool, setTool] = useState<Tool>('Bash');
  const [text, setText] = useDraft(`policy.try.${tool}`, '');
  const [tried, setTried] = useState<{ tool: Tool; text: string; decision: Decision } | null>(null);
  const action = {
    whyNot: !text.trim() && `Type the ${TOOLS[tool].field.toLowerCase()} first.`,
    async onClick(): Promise<void> {
      const decision = await api('POST /api/policy/check', { body: { workspace, tool, input: inputFor(tool, text) } });
      setTried({ tool, text, decision });
    },
  };
  const { run } = useAction(action);
  const decision = tried?.tool === tool && tried.text === text ? tried.decision : null;
  return (
    <Section padded title="Try it" footer="Nothing runs. This is the verdict that a new session of yours would get.">
      <Segmented label="Kind of call" options={TABS} value={tool} onChange={setTool} />
      <TextField
        mono
        hideLabel
        label={TOOLS[tool].field}
        placeholder={TOOLS[tool].example}
        value={text}
        onChange={setText}
        onEnter={run}
      />
      <Button {...action}>Check</Button>
      {decision && (
        <div className="stack" role="status">
          <div className="inline">
            <Badge tone={VERDICTS[decision.verdict].tone}>{VERDICTS[decision.verdict].outcome}</Badge>
            <RiskBadge decision={decision} />
          </div>
          {decision.span && <Code text={text} mark={decision.span} />}
          <p>{markBidi(decision.reason)}</p>
          {(decision.remedy || decision.rule) && (
            <p className="hint small">
              {decision.remedy ? (
                markBidi(decision.remedy)
              ) : (
                <>
                  From <Literal text={fileName(decision.rule?.source ?? '', { workspace }, home)} />
                </>
              )}
            </p>
          )}
        </div>
      )}
    </Section>
  );
}
