import { type ReactElement, useEffect, useState } from 'react';
import { ago, clock } from './format.ts';

const REFRESH_MS = 30_000;

/** How long ago, kept current. */
export function Ago({ at }: { at: number }): ReactElement {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  return <time title={clock(at)}>{ago(at)}</time>;
}
