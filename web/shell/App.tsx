import type { ReactElement } from 'react';
import { Confirmation } from '../kit/confirm.tsx';
import { Toasts } from '../kit/toast.tsx';

export function App(): ReactElement {
  return (
    <>
      <Confirmation />
      <Toasts />
    </>
  );
}
