import type { ReactElement } from 'react';
import { Clamp, Code, Literal, markBidi } from '../kit/index.ts';
import { Prose } from '../markdown/Prose.tsx';
import { InputFields } from '../request/InputFields.tsx';
import { whoAndWhere } from '../request/wording.ts';
import { LatestOutput } from '../tasks/TaskOutput.tsx';
import { ChecklistView } from './ChecklistView.tsx';
import type { ToolEvent } from './events.ts';
import { Labelled, Output, Report } from './Output.tsx';

const UNRUN_LAYERS = new Set(['run_alone', 'stopped']);
const SUBAGENT_TOOLS = new Set(['Agent', 'Task', 'Workflow']);

/** Who or what let the call run, or stopped it. */
export function verdictOf({ tool, state, decision, answeredBy, answeredElsewhere }: ToolEvent): string {
  const [yes, no] = tool === 'AskUserQuestion' ? ['Answered', 'Skipped'] : ['Allowed', 'Denied'];
  const verb = state === 'denied' ? no : yes;
  if (answeredBy) return `${verb} by ${whoAndWhere(answeredBy)}.`;
  if (answeredElsewhere === 'hook') return `${verb} by a hook in Claude Code’s settings.`;
  if (answeredElsewhere) return `${verb} in Claude Code. Who or what answered is not known.`;
  if (decision.layer === 'not_run' || decision.layer === 'outside') return decision.reason;
  if (UNRUN_LAYERS.has(decision.layer)) return `Not run. ${decision.reason}`;
  if (decision.verdict === 'ask') return `Asked. ${decision.reason}`;
  return `${decision.verdict === 'deny' ? 'Blocked' : 'Ran unasked'}. ${decision.reason}`;
}

/** What an opened call shows. */
export function CallDetails({ event }: { event: ToolEvent }): ReactElement {
  const { sessionId, tool, output, state, decision, receipt, taskId, checklist } = event;
  // The output of an answered question repeats each question with its answer.
  const answered = tool === 'AskUserQuestion' && state === 'done' && output;
  const isSubagent = SUBAGENT_TOOLS.has(tool);
  const result =
    taskId && state === 'running' ? (
      <LatestOutput sessionId={sessionId} taskId={taskId} />
    ) : (
      output &&
      !checklist &&
      !(event.pictures && output === '[image]') &&
      (isSubagent ? (
        <Report markdown={output} isComplete={state === 'done'} />
      ) : (
        <Labelled label={answered ? 'Answers' : 'Output'}>
          <Output text={output} />
        </Labelled>
      ))
    );
  return (
    <div className="stack call-details">
      {checklist && <ChecklistView items={checklist} />}
      {isSubagent && result}
      {!answered && !checklist && (
        <Clamp more="Show all of the input">
          <Input event={event} />
        </Clamp>
      )}
      {!isSubagent && result}
      {state !== 'denied' && <p className="small">{markBidi(verdictOf(event))}</p>}
      {decision.rule && (
        <p className="hint small">
          Rule{' '}
          <code>
            <Literal text={decision.rule.text} />
          </code>{' '}
          from <Literal text={decision.rule.source} />
        </p>
      )}
      {receipt && (
        <p className="hint small">
          Receipt <code>{receipt}</code>
        </p>
      )}
    </div>
  );
}

function withPlainLineEnds(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

function signed(sign: string, text: string): string {
  return withPlainLineEnds(text).replace(/^/gm, `${sign} `);
}

function Input({ event: { tool, input } }: { event: ToolEvent }): ReactElement {
  const { plan, old_string: before, new_string: after, replace_all: everywhere, ...rest } = input;
  if (tool === 'ExitPlanMode' && typeof plan === 'string') return <Prose markdown={plan} />;
  if (tool !== 'Edit' || typeof before !== 'string' || typeof after !== 'string') return <InputFields input={input} />;
  return (
    <div className="stack">
      <InputFields input={rest} />
      <div className="call-edit">
        <Code text={signed('−', before)} />
        <Code text={signed('+', after)} />
      </div>
      {everywhere === true && <p className="hint small">Everywhere in the file.</p>}
    </div>
  );
}
