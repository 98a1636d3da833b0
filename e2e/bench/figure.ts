/** One measurement beside its baseline from the same run. */
export type Figure = {
  what: string;
  ours: number;
  baseline: number;
  baselineName: string;
  unit: string;
  /** `atMost` bounds ours ÷ baseline; `within` bounds ours − baseline; `under` bounds both. Without one it only informs. */
  target?: { atMost: number } | { within: number } | { under: number };
};

export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values: number[]): number => quantile(values, 0.5);

/** Milliseconds that the work took. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
