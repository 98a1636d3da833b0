import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openGuards } from './guards.fixture.ts';

const ON = { receipts: { enabled: true } };
const CALL = { sessionId: 'one', toolUseId: 'call', tool: 'Bash', input: { command: 'npm test' }, result: 'passed' };

test('a receipt depends on the key, the session, the call and its result', () => {
  const { receipts } = openGuards(ON);
  const changes = [{}, { sessionId: 'two' }, { toolUseId: 'next' }, { tool: 'Read' }, { input: {} }, { result: 'no' }];
  const issued = changes.map((change) => receipts.issue({ ...CALL, ...change }).receipt);
  issued.push(openGuards(ON).receipts.issue(CALL).receipt);
  expect(new Set(issued).size).toBe(issued.length);
});

test('a receipt verifies after a restart, in its own session only, and passes the leak detector', () => {
  const { receipts, restart, redactor } = openGuards(ON);
  const { receipt, context } = receipts.issue(CALL);
  const reply = `Passed (\`${receipt}\`). See ${receipt.toUpperCase()}--twice.`;
  expect(restart().receipts.check('one', reply)).toBeNull();
  expect(receipts.check('two', reply)).toContain(`never given: ${receipt}.`);
  expect(redactor.redact(context)).toContain(receipt);
});

test('any changed digit makes a receipt an invented one', () => {
  const { receipts } = openGuards(ON);
  const { receipt } = receipts.issue(CALL);
  const places = fc.integer({ min: 5, max: receipt.length - 1 });
  const property = fc.property(places, fc.constantFrom(...'0123456789abcdefz'), (at, digit) => {
    const forged = receipt.slice(0, at) + digit + receipt.slice(at + 1);
    expect(receipts.check('one', `Done: ${forged}.`)).toEqual(
      forged === receipt ? null : expect.stringContaining(forged),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('switched off, nothing is issued or flagged', () => {
  const { receipts } = openGuards();
  expect(receipts.issue(CALL)).toBeNull();
  expect(receipts.check('one', 'rcpt-0123456789')).toBeNull();
});
