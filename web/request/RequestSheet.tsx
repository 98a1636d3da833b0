import { lazy, type ReactElement } from 'react';
import { OnMachine, useLive } from '../api/live.ts';
import { LazyBoundary, useStore } from '../kit/index.ts';
import { openSheet, useAnsweredHere } from './answering.ts';
import { NoteSheet } from './NoteSheet.tsx';
import { OutcomeView } from './OutcomeView.tsx';

// It needs the data cache, which is too large for the first screen.
const FetchedOutcome = lazy(() => import('./FetchedOutcome.tsx'));
const AlwaysSheet = lazy(() => import('./AlwaysSheet.tsx'));
const RememberSheet = lazy(() => import('./RememberSheet.tsx'));

const close = (): void => openSheet.set(null);

/** The open sheet of a request card. It stays when someone else answers, with what was typed in it. */
export function RequestSheet(): ReactElement | null {
  const sheet = useStore(openSheet);
  const id = sheet?.card.id ?? '';
  const isPending = useLive((state) => state.approvals.some((card) => card.id === id));
  const isOwnDoing = useAnsweredHere(id);
  if (!sheet) return null;
  const Shown = sheet.kind === 'note' ? NoteSheet : sheet.card.decision.rememberAs ? RememberSheet : AlwaysSheet;
  const isOver = !isPending && !isOwnDoing;
  const outcome = isOver && (
    <LazyBoundary fallback={<OutcomeView outcome={{ result: 'withdrawn', by: null }} />}>
      <FetchedOutcome id={id} />
    </LazyBoundary>
  );
  return (
    <LazyBoundary fallback={false}>
      <OnMachine value={sheet.card.machine}>
        <Shown key={id} {...{ ...sheet, isOver, outcome }} onClose={close} />
      </OnMachine>
    </LazyBoundary>
  );
}
