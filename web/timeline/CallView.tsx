import { memo, type ReactElement, useContext, useState } from 'react';
import { useMe } from '../api/live.ts';
import { GrantButton } from '../grants/GrantButton.tsx';
import { Icon, type IconName, Literal, markBidi, plural, Spinner, shortPath, type Tone, toast } from '../kit/index.ts';
import { LinksContext } from '../links/Linked.tsx';
import { EventPictures } from '../pictures/EventPictures.tsx';
import { HitContext, useHitProps } from '../search/opened-hit.ts';
import { StopTask } from '../tasks/StopTask.tsx';
import { CallDetails, verdictOf } from './CallDetails.tsx';
import { progressOf } from './ChecklistView.tsx';
import { type Call, isChecklistCall, isSameCall, type ToolEvent } from './events.ts';

type Look = { label: string; tone: Tone; icon?: IconName };

const STATES: Record<ToolEvent['state'], Look> = {
  asked: { label: 'Waiting for an answer', tone: 'warning', icon: 'bell' },
  running: { label: 'Running', tone: 'accent' },
  done: { label: 'Done', tone: 'success', icon: 'check' },
  failed: { label: 'Failed', tone: 'danger', icon: 'close' },
  denied: { label: 'Denied', tone: 'danger', icon: 'blocked' },
  unknown: { label: 'Ended, result unknown', tone: 'neutral', icon: 'question' },
  interrupted: { label: 'Interrupted', tone: 'neutral', icon: 'stop' },
};

/** Refusals that are not the policy's, by their layer. Claude sends the parts of a split line by itself. */
const REFUSALS = new Map<string, Look>([
  ['run_alone', { label: 'Sent back to be split', tone: 'neutral', icon: 'undo' }],
  ['stopped', { label: 'Not run', tone: 'neutral', icon: 'stop' }],
]);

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

/** A tool with no command, path or address has no summary, so the first word or number of its input stands in. */
function lineOf(event: ToolEvent): string {
  if (event.checklist) return progressOf(event.checklist);
  const first = Object.values(event.input).find((value) => typeof value === 'string' || typeof value === 'number');
  return event.summary || String(first ?? '');
}

function showsWhenFolded({ event: { state, blockedHosts, blockedFolder, pictures } }: Call): boolean {
  return ['running', 'asked', 'denied'].includes(state) || Boolean(blockedHosts?.length || blockedFolder || pictures);
}

const holds = ({ event, calls }: Call, id?: number): boolean =>
  event.id === id || calls.some((call) => holds(call, id));

type Props = { call: Call; onUnfold: () => void };

export const CallView = memo(CallRow, (a, b) => a.onUnfold === b.onUnfold && isSameCall(a.call, b.call));

/** One line that opens. A folded subagent still shows those of its calls that are under way, were stopped or have a picture. */
function CallRow({ call: { event, calls }, onUnfold }: Props): ReactElement {
  const { sessionId, tool, taskId, state, decision, blockedHosts, blockedFolder } = event;
  const { label, tone, icon } = REFUSALS.get(decision.layer) ?? STATES[state];
  const hit = useHitProps(event.id);
  const hitId = useContext(HitContext)?.id;
  const [open, setOpen] = useState(event.id === hitId);
  const { home } = useMe();
  const links = useContext(LinksContext);
  const line = shortPath(lineOf(event), home).slice(0, 200);
  // Of a long path, the folders are cut rather than the file's name.
  const nameAt = 'file_path' in event.input && tool !== 'Bash' ? line.lastIndexOf('/') + 1 : 0;
  const blocked = 'command' in event.input ? 'command' : 'tool';
  const isTaskRunning = taskId !== undefined && state === 'running';
  const nested = open ? calls : calls.filter((call) => showsWhenFolded(call) || holds(call, hitId));
  return (
    <div className="call" {...hit}>
      <div className="call-head">
        {' '}
        <button
          type="button"
          className="one-line call-line"
          aria-expanded={open}
          onClick={() => {
            onUnfold();
            setOpen(!open);
          }}
        >
          <span className={`call-state tone-${tone}`} role="img" aria-label={label} title={label}>
            {icon ? <Icon name={icon} size={16} /> : <Spinner />}
          </span>
          <strong className="call-name clip">{isChecklistCall(event) ? 'Task list' : markBidi(nameOf(tool))}</strong>
          <span className="call-summary grow mono hint">
            {nameAt > 0 && <Literal className="clip" text={line.slice(0, nameAt)} />}
            <Literal className="clip" text={line.slice(nameAt)} />
          </span>
          {calls.length > 0 && !isTaskRunning && <span className="call-count">{plural(calls.length, 'call')}</span>}
          <Icon name={open ? 'up' : 'down'} size={14} />
        </button>
        {isTaskRunning && <StopTask {...{ sessionId, taskId }} title={line} onAsked={() => toast('Told to stop')} />}
      </div>
      {state === 'denied' && (
        <p className="call-remark">
          <span className={`tone-${tone}`}>{markBidi(verdictOf(event))}</span>{' '}
          {decision.remedy && !decision.liftedBy && <span className="hint">{markBidi(decision.remedy)}</span>}
        </p>
      )}
      {decision.liftedBy && !blockedFolder && state !== 'asked' && (
        <GrantButton
          sessionId={sessionId}
          offer={decision.liftedBy}
          blocked={decision.verdict === 'deny' ? blocked : undefined}
        />
      )}
      {blockedFolder && (
        <>
          <p className="call-remark tone-warning">
            It reports that it could not write in <Literal text={shortPath(blockedFolder, home)} />, which the sandbox
            keeps read-only.
          </p>
          <GrantButton {...{ sessionId, blocked }} offer={{ folder: blockedFolder, write: true }} />
        </>
      )}
      {blockedHosts && blockedHosts.length > 0 && (
        <p className="call-remark tone-warning">
          The sandbox kept it from reaching <Literal text={blockedHosts.join(', ')} />.
        </p>
      )}
      {blockedHosts?.slice(0, 5).map((host) => (
        <GrantButton key={host} {...{ sessionId, blocked }} offer={{ host }} />
      ))}
      <EventPictures sessionId={sessionId} pictures={event.pictures} />
      <LinksContext value={links && { ...links, ranIn: event.ranIn }}>
        {open && <CallDetails event={event} />}
      </LinksContext>
      {nested.length > 0 && (
        <div className="call-nested">
          {nested.map((call) => (
            <CallView key={call.event.id} call={call} onUnfold={onUnfold} />
          ))}
        </div>
      )}
    </div>
  );
}
