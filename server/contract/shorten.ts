/** Leaves out the middle of a long text, since commands and paths often differ only at their end. */
export function shorten(text: string, most: number): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  // A cut must not leave half of a surrogate pair.
  return `${text.slice(0, half).replace(/\p{Cs}$/u, '')}…${text.slice(-half).replace(/^\p{Cs}/u, '')}`;
}
