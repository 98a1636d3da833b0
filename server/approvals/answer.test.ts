import { expect, test, vi } from 'vitest';
import { OWNER, openCore } from '../access/core.fixture.ts';
import { answerRequest } from './answer.ts';

vi.mock('./judge.ts', () => ({ guardedAgain: () => ({ decision: { verdict: 'ask' } }) }));

const DESK_NO = { result: 'denied', by: { ...OWNER, via: 'desk' } };

/** Answers Always to a request whose host then reports `rival` as the outcome, or else that answer. */
function answerAlways(rival, addProjectRules) {
  const always = { rules: ['Bash(make)'], scope: 'project' };
  const approval = { id: 'r', sessionId: 's', subject: { kind: 'command' }, decision: {}, authors: [], always };
  let stored = { approval, stage: 'dialog', workspace: '/srv/shop' };
  const parts = {
    ...openCore(),
    guards: { audit: { record() {} } },
    walls: { checkAlways() {}, addProjectRules },
    records: { get: (id) => ({ id }) },
    hosts: { view: () => ({}), isWaiting: () => true, atomically: (work) => work(), send() {} },
    requests: {
      cases: new Map([['r', { call: {} }]]),
      save(request) {
        stored = request;
      },
      find: () => stored,
      closed: async () => {},
      shown: ({ given }) => ({ ...approval, outcome: rival ?? given.outcome }),
    },
  };
  return answerRequest(parts, OWNER, stored, { decision: 'allow', always }, {});
}

test('Always keeps its rule only if it is the answer that counts', async () => {
  const keep = vi.fn();
  await expect(answerAlways(DESK_NO, keep)).rejects.toThrow('already denied in the terminal');
  expect(keep).not.toHaveBeenCalled();
  await answerAlways(null, keep);
  expect(keep).toHaveBeenCalledOnce();
});

test('when the rule cannot be written, the person learns that the call was still allowed', async () => {
  const fail = () => {
    throw new Error('No room.');
  };
  await expect(answerAlways(null, fail)).rejects.toThrow('allowed once, but the rule was not kept. No room.');
});
