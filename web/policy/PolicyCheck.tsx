import { type ReactElement, useEffect, useState } from 'react';
import { messageOf } from '../../server/contract/errors.ts';
import type { PolicyView, TrialVerdict } from '../../server/contract/policy.ts';
import { inputFor } from '../../server/contract/trial-input.ts';
import { useMe } from '../api/live.ts';
import {
  Badge,
  Banner,
  Button,
  Code,
  Literal,
  Loading,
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

/** A rule file, the e-stop, a cost cap or the audit log can each change the verdict, and not all of them tell the app. */
const RECHECK_MS = 2000;

type Tried = { tool: Tool; text: string };
type Result = { tried: Tried; view: PolicyView; decision?: TrialVerdict; error?: string };

/** The verdict on a call, kept up to date. One from before the rules on screen changed is never given. */
function useVerdict(tried: Tried | null, view: PolicyView, workspace: string): Result | null {
  const api = useApi();
  const [result, setResult] = useState<Result | null>(null);
  useEffect(() => {
    if (!tried) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isWanted = true;
    const body = { workspace, tool: tried.tool, input: inputFor(tried.tool, tried.text) };
    const ask = async (): Promise<void> => {
      const found = await api('POST /api/policy/check', { body }).then(
        (decision) => ({ decision }),
        (failure: unknown) => ({ error: messageOf(failure) }),
      );
      if (!isWanted) return;
      setResult({ tried, view, ...found });
      timer = setTimeout(ask, RECHECK_MS);
    };
    ask();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [tried, view, workspace, api]);
  return result?.tried === tried && result.view === view ? result : null;
}

function outcomeOf({ verdict, layer, needsCode, caveat }: TrialVerdict): string {
  if (caveat) return 'Claude Code may ask';
  if (layer === 'run_alone') return 'Sent back to be split';
  return needsCode ? 'Asks for a one-time code' : VERDICTS[verdict].outcome;
}

export function PolicyCheck({ view, workspace }: { view: PolicyView; workspace: string }): ReactElement {
  const { home } = useMe();
  const [tool, setTool] = useState<Tool>('Bash');
  const [text, setText] = useDraft(`policy.try.${tool}`, '');
  const [last, setLast] = useState<Tried | null>(null);
  const action = {
    whyNot: !text.trim() && `Type the ${TOOLS[tool].field.toLowerCase()} first.`,
    onClick: () => setLast({ tool, text }),
  };
  const { run } = useAction(action);
  const tried = last?.tool === tool && last.text === text ? last : null;
  const result = useVerdict(tried, view, workspace);
  const decision = result?.decision;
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
      {tried && !result && <Loading />}
      {result?.error && (
        <Banner tone="warning" title="The verdict is not known">
          {result.error}
        </Banner>
      )}
      {decision && (
        <div className="stack" role="status">
          <div className="inline">
            <Badge tone={VERDICTS[decision.caveat ? 'ask' : decision.verdict].tone}>{outcomeOf(decision)}</Badge>
            <RiskBadge decision={decision} />
          </div>
          {decision.span && <Code text={text} mark={decision.span} />}
          <p>{markBidi(decision.caveat ?? decision.reason)}</p>
          {!decision.caveat && (decision.remedy || decision.rule) && (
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
