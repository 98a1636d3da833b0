import { type ReactElement, type ReactNode, useContext, useState } from 'react';
import { OnMachine, useLive } from '../api/live.ts';
import { Choices, clock, createStore, Row, Section, Sheet, useStore } from '../kit/index.ts';

/** It lasts from screen to screen. Empty: none has been chosen. */
export const chosenMachine = createStore('');

/** Puts a screen on the machine that was last chosen. With none chosen that is the hub, or all where a route covers them. */
export function OnChosenMachine({ children }: { children: ReactNode }): ReactElement {
  const chosen = useStore(chosenMachine);
  const linked = useLive((state) => state.linked);
  const isKnown = linked?.hub === chosen || linked?.machines.some(({ name, me }) => name === chosen && me);
  // The key drops what a screen holds of the machine before.
  return (
    <OnMachine key={chosen} value={isKnown ? chosen : undefined}>
      {children}
    </OnMachine>
  );
}

/** The linked machine that a screen is about, and nothing for the hub. */
export function useLinkedName(): string | undefined {
  const name = useContext(OnMachine);
  return useLive((state) => state.linked?.hub) === name ? undefined : name;
}

/** A row that names the machine and opens the list. Someone with one machine sees nothing. */
export function MachineChoice({ offersAll }: { offersAll?: boolean }): ReactElement | null {
  const linked = useLive((state) => state.linked);
  const name = useContext(OnMachine);
  const [open, setOpen] = useState(false);
  const machines = linked?.machines.filter(({ me }) => me) ?? [];
  if (!linked || machines.length === 0) return null;
  const choices = [
    ...(offersAll ? [{ value: '', title: 'All machines', subtitle: undefined }] : []),
    { value: linked.hub, title: linked.hub, subtitle: 'The hub' },
    ...machines.map(({ name, offlineSince }) => ({
      value: name,
      title: name,
      subtitle: offlineSince ? `Offline since ${clock(offlineSince)}` : undefined,
    })),
  ];
  const current = choices.find(({ value }) => value === name) ?? choices[0];
  return (
    <>
      <Section>
        <Row
          icon="server"
          title="Machine"
          subtitle={current?.subtitle}
          value={current?.title}
          onClick={() => setOpen(true)}
        />
      </Section>
      {open && (
        <Sheet title="Machine" onClose={() => setOpen(false)}>
          <Section>
            <Choices
              label="Machine"
              choices={choices}
              value={current?.value}
              onChange={(value) => {
                setOpen(false);
                chosenMachine.set(value);
              }}
            />
          </Section>
        </Sheet>
      )}
    </>
  );
}
