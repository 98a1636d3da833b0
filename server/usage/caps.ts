import * as z from 'zod';
import type { Handler } from '../claude/events.ts';
import type { Approval, Outcome } from '../contract/approvals.ts';
import type { Decision, ReachedCap } from '../contract/decision.ts';
import type { Records } from '../sessions/records.ts';
import type { Timeline } from '../sessions/timeline/timeline.ts';
import type { Usage } from '../sessions/usage.ts';
import type { Database } from '../store/database.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { CountRow } from '../store/json.ts';
import { dateOf } from './dates.ts';
import { costOn, type Ledger } from './ledger.ts';
import { sessionStore } from './session-store.ts';

/** The cost caps of config.yaml. Once one is reached, a call's request also asks whether the work goes on. */
export type CostCaps = {
  apply: Usage['applyCaps'];
  /** A No holds until a person gives the session a new prompt. */
  forgetNo: Handler<'turn.started'>;
};

type CostCapsDeps = Pick<Infrastructure, 'db' | 'bus' | 'settings'> & {
  records: Records;
  timeline: Timeline;
  ledger: Ledger;
  stopWork(id: string, name: string): void;
};

type DailyCapDeps = Pick<Infrastructure, 'db' | 'settings'>;

type Cap = { scope: string; name: string; capUsd: number; spentUsd: number };

/** A Yes allows the cap's amount again, but no less than this, nor than so many replies like the last. */
const LEAST_MORE = { usd: 1, replies: 3 };
const STOPPED = 'The cost cap is reached, and the user chose to stop.';

const dollars = (usd: number): string => `$${usd.toFixed(2)}`;

export function createCostCaps({ db, bus, settings, records, timeline, ledger, stopWork }: CostCapsDeps): CostCaps {
  /** The scopes to which the session was told No. */
  const refused = sessionStore(db, 'refused_caps', z.array(z.string()));

  function reached(id: string): Cap[] {
    const capUsd = settings.get().usage.session_cap_usd;
    const own = capUsd > 0 ? [{ scope: id, name: 'session', capUsd, spentUsd: ledger.costOf(records.get(id)) }] : [];
    return [...own, ...dailyCap({ db, settings })].filter((cap) => isReached(db, cap));
  }

  function goOn({ id: requestId, sessionId }: Approval, asked: ReachedCap[], who: string): void {
    for (const { scope, name, capUsd, spentUsd } of reached(sessionId)) {
      const { moreUsd } = asked.find((cap) => cap.scope === scope && cap.capUsd === capUsd) ?? {};
      if (moreUsd === undefined) continue;
      db.run('INSERT OR REPLACE INTO cap_passes VALUES (?, ?, ?, ?)', requestId, scope, capUsd, spentUsd + moreUsd);
      timeline.notice(sessionId, 'info', `${who} allowed ${dollars(moreUsd)} more past the ${name} cap.`);
    }
  }

  function stop({ id: requestId, sessionId }: Approval, asked: ReachedCap[], who?: string): void {
    // A No at the desk can at first be read as a Yes.
    db.run('DELETE FROM cap_passes WHERE request_id = ?', requestId);
    const before = refused.get(sessionId) ?? [];
    const scopes = asked.map(({ scope }) => scope).filter((scope) => !before.includes(scope));
    if (scopes.length === 0) return;
    refused.set(sessionId, [...before, ...scopes]);
    const what = who ? `${who} stopped the work` : 'The work was stopped';
    timeline.notice(sessionId, 'warning', `${what} at the cost cap. The next message asks again.`);
    stopWork(sessionId, who ?? 'The cost cap');
  }

  function takeAnswer(approval: Approval, { result, by }: Outcome): void {
    const { caps } = approval.decision;
    if (!caps || result === 'withdrawn') return;
    if (result === 'denied') stop(approval, caps, by?.name);
    else if (by) {
      refused.set(approval.sessionId, undefined);
      goOn(approval, caps, by.name);
    } else return;
    // Other calls that wait at the same cap are judged again.
    bus.publish({ type: 'changed', topic: 'policy', sessionId: approval.sessionId });
  }

  bus.subscribe((event) => {
    if (event.type === 'approval_closed') db.transaction(() => takeAnswer(event.approval, event.outcome));
  });

  return {
    apply(id, decision) {
      const caps = decision.verdict === 'deny' ? [] : reached(id);
      if (caps.length === 0) return decision;
      if (caps.some(({ scope }) => refused.get(id)?.includes(scope)))
        return { risk: decision.risk, rules: decision.rules, verdict: 'deny', layer: 'cost_cap', reason: STOPPED };
      return askAbout(caps, decision, ledger.lastRiseOf(id));
    },
    forgetNo(id, { origin }) {
      if (origin.kind === 'message' || origin.kind === 'desk') refused.set(id, undefined);
    },
  };
}

/** The caps' part in the verdict for a new session, which has cost nothing itself. */
export function applyDailyCap(deps: DailyCapDeps, decision: Decision): Decision {
  const caps = decision.verdict === 'deny' ? [] : dailyCap(deps).filter((cap) => isReached(deps.db, cap));
  return caps.length > 0 ? askAbout(caps, decision, 0) : decision;
}

function dailyCap({ db, settings }: DailyCapDeps): Cap[] {
  const capUsd = settings.get().usage.daily_cap_usd;
  const scope = dateOf(Date.now());
  return capUsd > 0 ? [{ scope, name: 'daily', capUsd, spentUsd: costOn(db, scope) }] : [];
}

/** A Yes was about the cap as it stood, so it does not hold for another amount. */
function isReached(db: Database, { scope, capUsd, spentUsd }: Cap): boolean {
  const sql = 'SELECT coalesce(max(until_usd), 0) AS count FROM cap_passes WHERE scope = ? AND cap_usd = ?';
  return spentUsd >= Math.max(capUsd, db.get(CountRow, sql, scope, capUsd) ?? 0);
}

function askAbout(caps: Cap[], decision: Decision, lastRiseUsd: number): Decision {
  // The rule explained the policy's verdict, and nothing can be remembered from this answer.
  const { rule, rememberAs, ...kept } = decision;
  const least = Math.max(LEAST_MORE.usd, Math.ceil(LEAST_MORE.replies * lastRiseUsd));
  const asked = caps.map(({ scope, capUsd }) => ({ scope, capUsd, moreUsd: Math.max(capUsd, least) }));
  return { ...kept, verdict: 'ask', layer: 'cost_cap', reason: questionOf(caps, asked, decision), caps: asked };
}

/** It leaves out what the day has cost, which includes projects that its reader may not see. */
function questionOf(caps: Cap[], asked: ReachedCap[], byPolicy: Decision): string {
  const which = caps.map(({ name, capUsd }) => `the ${name} cap of ${dollars(capUsd)}`).join(' and ');
  const more = asked.map(({ moreUsd }) => dollars(moreUsd)).join(' and ');
  const question = `Cost has reached ${which}. Go on? Allowing permits ${more} more; denying stops the work.`;
  return byPolicy.verdict === 'ask' ? `${question} The call itself also asks: ${byPolicy.reason}` : question;
}
