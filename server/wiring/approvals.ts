import { createFirstRevision } from '../approvals/after-restore.ts';
import { createAlwaysRules } from '../approvals/always.ts';
import { createAnswering } from '../approvals/answer.ts';
import { createCloseIfRunning } from '../approvals/answered-by-hook.ts';
import { createApprovals } from '../approvals/approvals.ts';
import { createAsking } from '../approvals/ask.ts';
import { createRevisions } from '../approvals/card/revisions.ts';
import { createDescribeCall } from '../approvals/card/subject.ts';
import { createDialogs } from '../approvals/dialogs.ts';
import { expireRequests } from '../approvals/expiry.ts';
import { createGate } from '../approvals/gate.ts';
import { createCallJudge } from '../approvals/judge/pending-call.ts';
import { createOutcomes } from '../approvals/outcomes.ts';
import { createRememberedEscapes } from '../approvals/remembered-escapes.ts';
import { createAnswerSender } from '../approvals/send-answer.ts';
import { createAutoAllow } from '../approvals/unasked/auto-allow.ts';
import { createAllowIfCovered } from '../approvals/unasked/covered.ts';
import { isOutsideId } from '../contract/outside-id.ts';
import type { Usage } from '../sessions/usage.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import type { Outside } from './outside.ts';
import type { Services } from './services.ts';
import type { SessionState } from './session-state.ts';

/** Builds the gate, and all that raises, answers and closes requests. */
export function wireApprovals(
  base: Infrastructure,
  services: Services,
  state: SessionState,
  usage: Usage,
  outside: Outside,
) {
  const { paths, settings, db, bus, log } = base;
  const { rights, redactor, policyJudge, changes, audit, codes, estop, applyGuards } = services;
  const { agent, records, timeline, authors, calls, commands, requests, snapshots, periods, reportFailure } = state;

  const judge = createCallJudge({ policyJudge, applyGuards, estop, records, authors, usage });
  const describeCall = createDescribeCall({ redactor, changes, records, judge });
  const revisions = createRevisions({ bus, requests, describeCall });
  const escapes = createRememberedEscapes({ settings, rights });
  const always = createAlwaysRules({ bus, rights, records, timeline, redactor, judge, requests, escapes });
  const autoAllow = createAutoAllow({ settings, bus, rights, audit, records, timeline, judge });
  const { home } = paths;
  const firstRevision = createFirstRevision({ db, agent, records });
  const asking = createAsking({
    home,
    redactor,
    describeCall,
    records,
    authors,
    always,
    autoAllow,
    requests,
    firstRevision,
  });
  const sender = createAnswerSender({ db, agent, calls, commands, periods, judge, requests, revisions });
  const allowIfCovered = createAllowIfCovered({ records, calls, judge, requests, revisions, sender });
  const closeIfRunning = createCloseIfRunning({ agent, calls, requests });
  const answerRequest = createAnswering({
    ...{ db, rights, audit, codes, redactor, agent, records, authors },
    ...{ judge, requests, sender, always, autoAllow, revisions },
  });

  return {
    gate: createGate({
      ...base,
      ...{ agent, calls, commands, snapshots, periods, audit },
      ...{ judge, requests, asking, sender, reportFailure },
    }),
    dialogs: createDialogs({ agent, calls, judge, requests, asking, sender }),
    outcomes: createOutcomes({ agent, calls, requests, always, autoAllow }),
    expiry: expireRequests({ db, bus, log, settings, requests, sender, revisions, allowIfCovered, closeIfRunning }),
    approvals: createApprovals({
      ...{ rights, requests, asking, autoAllow },
      answerRequest: (actor, request, ...answer) =>
        (request.stage === 'outside' ? outside.answerRequest : answerRequest)(actor, request, ...answer),
      revisions: {
        noteShown: (actor, card) => (isOutsideId(card.sessionId) ? outside : revisions).noteShown(actor, card),
      },
    }),
    suggestions: always.suggestions,
  };
}
