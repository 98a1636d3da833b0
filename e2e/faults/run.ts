import { setTimeout as sleep } from 'node:timers/promises';
import type { World } from '../harness/start-world.ts';
import type { Remote } from '../machines/linked.ts';
import { subscribe } from '../usage/subscription.ts';
import { startAnswering } from './answering.ts';
import { chanceOf } from './chance.ts';
import { CHECKS, checkLog } from './checks.ts';
import { gatherEvidence, wholeLog } from './evidence.ts';
import { FAULTS } from './faults.ts';
import { createLedger, MOMENTS } from './ledger.ts';
import { openMirror } from './mirror.ts';
import { reportOf } from './report.ts';
import { RULES } from './script.ts';
import { witnessClaude, witnessModel } from './witnesses.ts';
import { makeWorkplace, startWorker } from './worker.ts';

export type Plan = { seed: number; count: number; sessions: number; kinds: string[] };
/** `disk` is the small file system that has the state folder of `world`. */
type Stage = { world: World; remote?: Remote; disk: string; trace(line: string): void };

/** Past the 30 s for which a call waits at the gate. Only a long run has time for it. */
const LONG_MS = 33_000;
const LONG_RUN = 100;
/** While one fault waits for its moment or its part, another can strike. */
const AIMED_AT_ONCE = 2;
/** The bot sends one message a second, and may be far behind. */
const SETTLE_MS = 300_000;

/** Keeps sessions at work under faults, lets all come to rest, and compares the product's record with what happened. */
export async function runFaults({ world, remote, disk, trace }: Stage, { seed, count, sessions, kinds }: Plan) {
  const ledger = createLedger(trace);
  const worlds = remote ? [world, remote.world] : [world];
  for (const one of worlds) {
    if (seed % 2 === 0) one.env.CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN = '1';
    subscribe(one);
    witnessClaude(one);
    witnessModel(one, ledger);
    await one.configure({ permissions: RULES, security: { audit: { enabled: true } } });
  }
  await (remote ? remote.link() : world.start());
  const answering = startAnswering(world, remote?.world, ledger, seed, (id) => mirror.pending.has(id));
  const mirror = openMirror(world.api(), answering.onRequest);
  const remoteAt = (at: number) => (at === sessions - 1 ? remote : undefined);
  const folders = Array.from({ length: sessions }, (_, at) =>
    makeWorkplace(remoteAt(at)?.world ?? world, `work-${at + 1}`),
  );
  const workers = await Promise.all(
    folders.map((folder, at) => startWorker(world, ledger, chanceOf(seed, `work ${at}`), folder, remoteAt(at))),
  );
  const setSilence = (silence_seconds: number) =>
    Promise.all(worlds.map((one) => one.configure({ links: { silence_seconds } })));
  // So short a silence lets a fault of a few seconds end the link.
  await setSilence(2);
  const struck: string[] = [];

  const chance = chanceOf(seed, 'faults');
  const parts = new Map<string, Promise<unknown>>();
  const deck: string[] = [];
  let dealt = 0;

  /** Deals the kinds like cards, so that every round has each of them. Resolves when the fault has begun. */
  async function strikeNext(): Promise<void> {
    const number = ++dealt;
    if (deck.length === 0) deck.push(...chance.shuffled(kinds));
    const kind = deck.pop();
    const { part, strike } = FAULTS[kind];
    const [moment, other, delay] = [chance.pick(MOMENTS), chance.pick(workers), chance.pick([0, 10, 30, 100, 300])];
    const ms = chance.odds(0.03) && count >= LONG_RUN ? LONG_MS : chance.between(200, 3000);
    // One in four does not wait for long, and so may strike while an earlier fault has stopped all work.
    const patience = chance.odds(0.25) ? 500 : 10_000;
    const aimed = Promise.resolve(parts.get(part)).then(async () => {
      const name = await ledger.next(moment, patience);
      await sleep(delay);
      const target = workers.find((worker) => worker.name === name) ?? other;
      trace(`FAULT ${number}: ${kind}, ${name ? `at ${name}'s ${moment}` : target.name}, ${ms} ms`);
      return target;
    });
    const scene = { world, remote, mirror, answering, ledger, disk, ms, chance: chanceOf(seed, `fault ${number}`) };
    const over = aimed
      .then((target) => strike({ ...scene, target }))
      .then(
        () => trace(`over ${number}: ${kind} (${struck.push(kind)})`),
        (error) => ledger.violate(`Fault ${number}, ${kind}: ${error.message}`),
      );
    parts.set(part, over);
    await aimed;
  }

  async function strikeAll(): Promise<void> {
    const aim = async () => {
      while (dealt < count) await strikeNext();
    };
    await Promise.all(Array.from({ length: AIMED_AT_ONCE }, aim));
    await Promise.all(parts.values());
  }

  let isOver = false;
  const working = workers.map((worker) => worker.work(() => isOver));
  await Promise.all([strikeAll().then(() => (isOver = true)), ...working]);
  await setSilence(60);
  await Promise.all(workers.map((worker) => worker.proveAlive()));

  // Subagents, chat messages and edits may still be on their way, so a finding counts once nothing moves any more.
  async function look() {
    await Promise.all(workers.map((worker) => worker.stopServers(0).then(worker.rest)));
    const evidence = await gatherEvidence(worlds, workers);
    return { evidence, found: CHECKS.flatMap((check) => [...check(ledger, evidence, mirror)]) };
  }
  let { evidence, found } = await look();
  const lastMove = () =>
    Math.max(
      world.telegram.calls.findLast(({ method }) => method !== 'getUpdates').at,
      ...evidence.events.map(({ at }) => at),
    );
  for (const end = Date.now() + SETTLE_MS; found.length > 0 && Date.now() < Math.min(end, lastMove() + LONG_MS); ) {
    await sleep(1000);
    ({ evidence, found } = await look());
  }
  mirror.close();
  const logged = [
    ...checkLog(wholeLog(world), ledger.diskFaults),
    ...checkLog(remote ? wholeLog(remote.world) : '', []),
  ];
  for (const what of [...found, ...logged]) ledger.violate(what);
  for (const one of worlds) {
    const audit = await one.cli('audit', 'verify');
    if (audit.code !== 0) ledger.violate(`The audit log does not verify: ${audit.stdout}${audit.stderr}`);
  }

  return { report: reportOf(ledger, evidence, mirror, struck), evidence, ledger };
}
