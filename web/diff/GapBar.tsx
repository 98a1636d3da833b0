import type { ReactElement } from 'react';
import { Button, plural } from '../kit/index.ts';
import type { Gap } from './rows.ts';

const STEP = 20;
/** A gap up to this long opens with one tap. */
const SHORT = 30;

type Props = { gap: Gap; atEnd: boolean; onReveal?: (lines: Gap) => unknown };

/** Stands for unchanged lines, and opens them from either end. */
export function GapBar({ gap, atEnd, onReveal }: Props): ReactElement | null {
  const { first, last } = gap;
  const count = last - first + 1;
  const label = plural(count, 'unchanged line');
  if (!onReveal) return first === 1 ? null : <div className="diff-gap hint">{label}</div>;
  return (
    <div className="diff-gap">
      {count > SHORT && first > 1 && (
        <Button kind="plain" small icon="down" onClick={() => onReveal({ first, last: first + STEP - 1 })}>
          {STEP} <span className="unseen">lines from line {first}</span>
        </Button>
      )}
      <Button kind="plain" small onClick={() => onReveal(gap)}>
        Show {label}
      </Button>
      {count > SHORT && !atEnd && (
        <Button kind="plain" small icon="up" onClick={() => onReveal({ first: last - STEP + 1, last })}>
          {STEP} <span className="unseen">lines up to line {last}</span>
        </Button>
      )}
    </div>
  );
}
