import { type ReactElement, useState } from 'react';
import { useMe } from '../api/live.ts';
import { Clamp, defuse, Icon, type IconName, Literal, plural, Spinner, shortPath, type Tone } from '../kit/index.ts';
import { AllowHost } from '../policy/OpeningSheet.tsx';
import { InputFields } from '../request/InputFields.tsx';
import { whoAndWhere } from '../request/wording.ts';
import type { Call, EventOf } from './events.ts';

type Tool = EventOf<'tool'>;

const STATES: Record<Tool['state'], { label: string; tone: Tone; icon?: IconName }> = {
  asked: { label: 'Waiting for an answer', tone: 'warning', icon: 'bell' },
  running: { label: 'Running', tone: 'accent' },
  done: { label: 'Done', tone: 'success', icon: 'check' },
  failed: { label: 'Failed', tone: 'danger', icon: 'close' },
  denied: { label: 'Denied', tone: 'danger', icon: 'blocked' },
  interrupted: { label: 'Interrupted', tone: 'neutral', icon: 'stop' },
};

const SHORT_NAMES = new Map([
  ['AskUserQuestion', 'Question'],
  ['ExitPlanMode', 'Plan'],
  ['WebFetch', 'Fetch'],
  ['WebSearch', 'Search'],
]);

/** An MCP tool is named `mcp__server__tool`. */
function nameOf(tool: string): string {
  return SHORT_NAMES.get(tool) ?? tool.replace(/^mcp__/, '').replace('__', ' ');
}

/** Who or what let the call run, or stopped it. */
function verdictOf({ state, decision, answeredBy }: Tool): string {
  const verb = state === 'denied' ? 'Denied' : 'Allowed';
  if (answeredBy) return `${verb} by ${whoAndWhere(answeredBy)}.`;
  if (decision.verdict === 'ask') return `Asked. ${decision.reason}`;
  return `${decision.verdict === 'deny' ? 'Blocked' : 'Ran unasked'}. ${decision.reason}`;
}

function deservesNotice({ event: { state, blockedHosts } }: Call): boolean {
  return state === 'running' || state === 'asked' || state === 'denied' || Boolean(blockedHosts?.length);
}

type Props = { call: Call; cwd: string; onUnfold: () => void };

/** One line that opens. A folded subagent still shows those of its calls that are under way or were stopped. */
export function CallView({ call: { event, calls }, cwd, onUnfold }: Props): ReactElement {
  const { tool, summary, state, decision, blockedHosts } = event;
  const { label, tone, icon } = STATES[state];
  const [open, setOpen] = useState(false);
  const { home } = useMe();
  const line =
    tool !== 'Bash' && summary.startsWith(`${cwd}/`) ? summary.slice(cwd.length + 1) : shortPath(summary, home);
  const nested = open ? calls : calls.filter(deservesNotice);
  return (
    <div className="call">
      <button
        type="button"
        className="call-line"
        aria-expanded={open}
        onClick={() => {
          onUnfold();
          setOpen(!open);
        }}
      >
        <span className={`call-state tone-${tone}`} role="img" aria-label={label} title={label}>
          {icon ? <Icon name={icon} size={16} /> : <Spinner />}
        </span>
        <strong className="call-name clip">{defuse(nameOf(tool))}</strong>
        <span className="grow clip mono hint">
          <Literal text={line.slice(0, 200)} />
        </span>
        {calls.length > 0 && <span className="call-count">{plural(calls.length, 'call')}</span>}
        <Icon name={open ? 'up' : 'down'} size={14} />
      </button>
      {state === 'denied' && (
        <p className="call-remark">
          <span className="tone-danger">{defuse(verdictOf(event))}</span> {decision.remedy && defuse(decision.remedy)}
        </p>
      )}
      {blockedHosts && blockedHosts.length > 0 && (
        <p className="call-remark tone-warning">
          The sandbox kept it from reaching <Literal text={blockedHosts.join(', ')} />.
        </p>
      )}
      {blockedHosts?.slice(0, 5).map((host) => (
        <AllowHost key={host} host={host} />
      ))}
      {open && <Details event={event} />}
      {nested.length > 0 && (
        <div className="call-nested">
          {nested.map((call) => (
            <CallView key={call.event.id} call={call} cwd={cwd} onUnfold={onUnfold} />
          ))}
        </div>
      )}
    </div>
  );
}

function Details({ event }: { event: Tool }): ReactElement {
  const { input, output, state, decision, receipt } = event;
  return (
    <div className="call-details">
      <Clamp more="Show all of the input">
        <InputFields input={input} />
      </Clamp>
      {output && (
        <Clamp more="Show all of the output">
          <InputFields input={{ output: output.replaceAll('\r\n', '\n').trimEnd() }} />
        </Clamp>
      )}
      {state !== 'denied' && <p className="small">{defuse(verdictOf(event))}</p>}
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
