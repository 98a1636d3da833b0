import { expect, test } from 'vitest';
import { witnessedOutcome } from './witness.ts';

const STOPPED = { outcome: 'interrupted', output: "The user doesn't want to proceed with this tool use." } as const;
const PHONE = { id: 1, name: 'Dev', via: 'app' } as const;

test('a refusal at once is a No at the desk; a later one may be an Esc, so it tells nothing', () => {
  expect(witnessedOutcome({ result: { ...STOPPED, at: 1100 } }, 1000)).toMatchObject({ result: 'denied' });
  expect(witnessedOutcome({ result: { ...STOPPED, at: 9000 } }, 1000)).toBeNull();
});

test("an editor's own refusal is not taken for a call that ran", () => {
  expect(witnessedOutcome({ result: { outcome: 'failed', output: 'Not now.', at: 0 } }, 0)).toBeNull();
});

test("a hook's answer is ours only if it is the one that we gave", () => {
  const outcome = { result: 'allowed', by: PHONE } as const;
  expect(witnessedOutcome({ hookAllowed: true }, 0, { outcome })).toBe(outcome);
  expect(witnessedOutcome({ hookAllowed: false }, 0, { outcome })).toMatchObject({ result: 'denied', by: null });
});

test('a question that got another answer than ours was answered at the desk', () => {
  const given = { outcome: { result: 'allowed', by: PHONE }, answers: { 'Heron or Crane?': 'Crane' } } as const;
  const answered = (bird: string) =>
    witnessedOutcome({ result: { outcome: 'done', output: `"Heron or Crane?"="${bird}".`, at: 0 } }, 0, given);
  expect(answered('Crane')).toBe(given.outcome);
  expect(answered('Heron')).toMatchObject({ by: { via: 'desk' } });
});
