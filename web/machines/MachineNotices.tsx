import { type ReactElement, useState } from 'react';
import type { Machine } from '../../server/contract/live.ts';
import { call } from '../api/client.ts';
import { OnMachine, useLive, useWhyNot } from '../api/live.ts';
import { Banner, clock, markBidi, toast } from '../kit/index.ts';
import { ResumeSheet } from '../security/Estop.tsx';
import { TextWithCode } from '../settings/TextWithCode.tsx';

/** On Home: the machines that are offline, stopped by themselves, or in trouble. */
export default function MachineNotices({ machines }: { machines: Machine[] }): ReactElement {
  const isAllStopped = useLive((state) => state.estop.engaged);
  return (
    <>
      {machines.map((machine) => {
        const { name, offlineSince, linkProblem, estop, problems, me } = machine;
        if (!me && !linkProblem) return null;
        return (
          <OnMachine key={name} value={name}>
            {offlineSince !== null && (
              <Banner
                tone={linkProblem ? 'warning' : 'accent'}
                icon="offline"
                title={`${name}: offline since ${clock(offlineSince)}`}
              >
                {linkProblem ? (
                  <TextWithCode text={linkProblem} />
                ) : (
                  'Its sessions are shown as last seen. Messages wait for it.'
                )}
              </Banner>
            )}
            {offlineSince === null && estop.engaged && !isAllStopped && <Stopped machine={machine} />}
            {problems.map((problem) => (
              <Banner key={problem} tone="warning" title={`On ${name}`}>
                {markBidi(problem)}
              </Banner>
            ))}
          </OnMachine>
        );
      })}
    </>
  );
}

function Stopped({ machine: { name, estop } }: { machine: Machine }): ReactElement {
  const [open, setOpen] = useState(false);
  const whyNot = useWhyNot('resume', 'resume after an e-stop');
  async function resume(code?: string): Promise<void> {
    await call('POST /api/estop/resume', { query: { machine: name }, body: { code } });
    toast(`Resumed ${name}`);
  }
  return (
    <>
      <Banner
        tone="danger"
        icon="estop"
        title={`${name} is stopped`}
        button={{ label: 'Resume', whyNot, onClick: () => setOpen(true) }}
      >
        Its own e-stop is engaged. Nothing runs there.
      </Banner>
      {open && <ResumeSheet title={`Resume ${name}`} estop={estop} resume={resume} onClose={() => setOpen(false)} />}
    </>
  );
}
