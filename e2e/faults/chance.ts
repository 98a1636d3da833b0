import { createHash } from 'node:crypto';

export type Chance = ReturnType<typeof chanceOf>;

/** A stream of choices. Each name has its own, so that one part's timing does not shift another's choices. */
export function chanceOf(seed: number, name: string) {
  let drawn = 0;
  const next = () => createHash('sha256').update(`${seed} ${name} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    odds: (share: number) => next() < share,
    between: (least: number, most: number) => Math.floor(least + next() * (most - least + 1)),
    pick: <Item>(items: readonly Item[]): Item => items[Math.floor(next() * items.length)],
    shuffled: <Item>(items: readonly Item[]): Item[] =>
      items
        .map((item) => ({ item, place: next() }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}
