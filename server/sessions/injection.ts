import type { Parts } from './parts.ts';

/** Scans what a turn or a subagent has read or said, and marks it at the first hit. */
export function watchForInjection(
  { guards, authors, timeline }: Parts,
  id: string,
  key: string,
  content: unknown,
): void {
  const warning = guards.injection.scan(content);
  const authorship = warning && authors.of(id, key);
  if (!authorship || authorship.warning) return;
  authors.join(id, key, { ...authorship, warning });
  timeline.notice(id, 'warning', warning);
}
