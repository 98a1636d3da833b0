import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeHits, mergeUsage } from './merging.ts';

const PAGE = 4;

test('paging through several machines gives each hit once, newest first', () => {
  const times = fc.array(fc.nat(50), { maxLength: 12 }).map((all) => all.toSorted((a, b) => a - b));
  fc.assert(
    fc.property(fc.record({ '': times, a: times, b: times }), (stored) => {
      const seen = [];
      for (let cursor = {}; cursor; ) {
        const pages = Object.entries(stored).map(([machine, all]) => {
          const hits = all
            .map((at, id) => ({ id, at }))
            .slice(0, cursor[machine])
            .reverse();
          return {
            machine: machine || undefined,
            reply: { hits: hits.slice(0, PAGE), more: hits.length > PAGE, isIndexing: false },
          };
        });
        const { hits, more, next } = mergeHits(pages, cursor, PAGE);
        seen.push(...hits);
        cursor = more && JSON.parse(next);
      }
      expect(seen.map(({ at }) => at)).toEqual(
        Object.values(stored)
          .flat()
          .sort((a, b) => b - a),
      );
      expect(new Set(seen.map(({ machine, id }) => `${machine} ${id}`)).size).toBe(seen.length);
    }),
    { seed: 1 },
  );
});

test('costs add up by day, the latest quota counts, and a machine that is a day ahead is not cut off', () => {
  const day = (date: string, costUsd: number) => ({ date, costUsd, projects: [{ project: '/shop', costUsd }] });
  const reading = (readAt: number) => ({ usedPercent: readAt, resetsAt: 9, readAt });
  const caps = { sessionUsd: 1, dailyUsd: 2 };
  const own = {
    today: '2030-01-01',
    days: [day('2030-01-01', 1)],
    limits: { fiveHour: reading(1), sevenDay: reading(5) },
    caps,
  };
  const reply = {
    today: '2030-01-02',
    days: [day('2030-01-01', 2), day('2030-01-02', 4)],
    limits: { fiveHour: reading(2) },
    caps: { sessionUsd: 0, dailyUsd: 0 },
  };
  expect(mergeUsage(own, [{ machine: 'east', reply }])).toMatchObject({
    today: '2030-01-02',
    days: [{ costUsd: 3, projects: [{ costUsd: 1 }, { costUsd: 2, machine: 'east' }] }, { costUsd: 4 }],
    limits: { fiveHour: { readAt: 2, machine: 'east' }, sevenDay: { readAt: 5 } },
    caps,
  });
});
