import { lazy, type ReactElement } from 'react';
import { Deferred, defuse } from '../kit/index.ts';

const Markdown = lazy(() => import('./Markdown.tsx'));

/** Markdown, shown as plain text until its parser has loaded. */
export function Prose({ markdown }: { markdown: string }): ReactElement {
  return (
    <Deferred fallback={<p className="prewrap">{defuse(markdown)}</p>}>
      <Markdown text={markdown} />
    </Deferred>
  );
}
