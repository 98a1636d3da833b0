import { expect, test } from 'vitest';
import { OWNER } from '../../access/access.fixture.ts';
import { openCore } from '../../wiring/core.fixture.ts';

test('the summary of a long absence counts each turn once, also where many share a millisecond', async () => {
  const { db, id, history } = openCore();
  // Recent, or retention would delete them while they are counted.
  const start = Date.now() - 60_000;
  db.run(
    `WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 2999)
     INSERT INTO events SELECT n + 1, ?, n, n, n, ? + n / 30, json_object('outcome', iif(n % 3, 'done', 'failed')) FROM numbers`,
    id,
    start,
  );
  expect(await history.recap(OWNER, start + 9)).toEqual([
    { sessionId: id, name: 'shop', finished: 1800, failed: 900, blocked: 0 },
  ]);
});
