import { lazy, type ReactElement } from 'react';
import { useCannotEstop, useLive } from '../api/live.ts';
import { createStore, Icon, IconButton, LazyBoundary, useStore } from '../kit/index.ts';

const Estop = lazy(() => import('../security/Estop.tsx'));
const sheetOpen = createStore(false);

export function openEstop(): void {
  sheetOpen.set(true);
}

export function EstopButton(): ReactElement {
  const whyNot = useCannotEstop();
  return <IconButton icon="estop" label="E-stop" kind="danger" whyNot={whyNot} onClick={openEstop} />;
}

/** The banner while the e-stop is engaged, and the sheet that engages or lifts it. */
export function EstopStrip(): ReactElement {
  const { engaged, by, unconfirmed } = useLive((state) => state.estop);
  const scope = useLive((state) => (state.outside ? ' under aipager' : ''));
  const open = useStore(sheetOpen);
  return (
    <>
      {engaged && (
        <button type="button" className="one-line strip tinted-danger" onClick={openEstop}>
          <Icon name="estop" size={18} />
          <span className="grow">
            E-stop engaged{by && ` by ${by}`}.{' '}
            {unconfirmed?.length ? `Not confirmed yet: ${unconfirmed.join(', ')}.` : `Nothing runs${scope}.`}
          </span>
          <Icon name="chevron" size={16} />
        </button>
      )}
      {open && (
        <LazyBoundary fallback={false}>
          <Estop onClose={() => sheetOpen.set(false)} />
        </LazyBoundary>
      )}
    </>
  );
}
