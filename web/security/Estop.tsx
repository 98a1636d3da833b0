import { type ReactElement, useEffect, useState } from 'react';
import type { EstopState } from '../../server/contract/live.ts';
import { api } from '../api/client.ts';
import { liveState, receive, useCannotEstop, useLive, useWhyNot } from '../api/live.ts';
import { Banner, clock, markBidi, Sheet, toast } from '../kit/index.ts';
import { Unstopped } from '../outside/Unstopped.tsx';
import { CodeSheet } from './CodeSheet.tsx';

type Props = { onClose: () => void };

/** Engages the e-stop, or resumes. It closes when the state changes, so a tap meant for one never does the other. */
export default function Estop({ onClose }: Props): ReactElement {
  const estop = useLive((state) => state.estop);
  const [wasEngaged] = useState(estop.engaged);
  useEffect(() => {
    if (estop.engaged !== wasEngaged) onClose();
  }, [estop.engaged, wasEngaged, onClose]);
  return wasEngaged ? (
    <ResumeSheet title="Resume work" estop={estop} resume={resumeAll} onClose={onClose}>
      <Unstopped />
    </ResumeSheet>
  ) : (
    <Engage estop={estop} onClose={onClose} />
  );
}

async function engage(): Promise<void> {
  const now = await api('POST /api/estop');
  receive({ type: 'estop', estop: now });
  if (now.unconfirmed?.length) toast(`Not confirmed yet: ${now.unconfirmed.join(', ')}`, { failed: true });
  else toast(liveState.get().outside ? 'Everything under aipager is stopped' : 'Everything is stopped');
}

function Engage({ estop, onClose }: Props & { estop: EstopState }): ReactElement {
  const whyNot = useCannotEstop();
  const isHub = useLive((state) => state.linked !== undefined);
  return (
    <Sheet
      title="Emergency stop"
      onClose={onClose}
      submit={{ label: 'Stop everything', kind: 'danger', icon: 'estop', whyNot, onClick: engage }}
    >
      <p>
        Ends every running command in every session{isHub && ' on every machine'}, also those in the background. Pending
        requests are denied and queued messages wait.
      </p>
      <Unstopped />
      <p className="hint">
        Conversations are kept. An owner or admin can resume{estop.resumeNeedsCode && ', with a one-time code'}.
      </p>
    </Sheet>
  );
}

async function resumeAll(code?: string): Promise<void> {
  receive({ type: 'estop', estop: await api('POST /api/estop/resume', { body: { code } }) });
  toast('Resumed');
}

type ResumeProps = Props & {
  title: string;
  estop: EstopState;
  resume(code?: string): Promise<void>;
  children?: ReactElement;
};

export function ResumeSheet({ title, estop, resume, onClose, children }: ResumeProps): ReactElement {
  const { by, at, problem, resumeNeedsCode, unconfirmed = [] } = estop;
  const whyNot = useWhyNot('resume', 'resume after an e-stop');
  const cannotStop = useCannotEstop();
  const about = (
    <>
      {problem && <Banner tone="warning">{problem}</Banner>}
      {unconfirmed.length > 0 && (
        <Banner
          tone="danger"
          title={`Not confirmed: ${unconfirmed.join(', ')}`}
          button={{ label: 'Stop again', whyNot: cannotStop, onClick: engage }}
        >
          Work may go on there. An offline machine stops when it is back, unless you resume before that.
        </Banner>
      )}
      {children}
      {by && at && (
        <p>
          {markBidi(by)} engaged the e-stop at {clock(at)}.
        </p>
      )}
      <p className="hint">{whyNot ?? 'Queued messages go out again. Stopped commands are not restarted.'}</p>
    </>
  );
  if (resumeNeedsCode) {
    return (
      <CodeSheet title={title} action="Resume" whyNot={whyNot} onCode={resume} onClose={onClose}>
        {about}
      </CodeSheet>
    );
  }
  return (
    <Sheet title={title} onClose={onClose} submit={{ label: 'Resume', whyNot, onClick: () => resume() }}>
      {about}
    </Sheet>
  );
}
