import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { REPOSITORY } from '../harness/machine.ts';
import { addUp, type Report } from './report.ts';
import type { Plan } from './run.ts';
import { withSmallDisk } from './small-disk.ts';

type Trace = (line: string, seed: number) => void;

/** Room for the database and the snapshots of so many faults' work. */
const megabytesFor = (count: number) => 32 + count / 8;

/** Shares the count out. The seeds follow on from the plan's, so that each world can be run again alone. */
export const spread = (plan: Plan, worlds: number): Plan[] =>
  Array.from({ length: Math.min(worlds, plan.count) }, (_, at) => ({
    ...plan,
    seed: plan.seed + at,
    count: Math.ceil((plan.count - at) / worlds),
  }));

async function runWorld(plan: Plan, results: string, trace: Trace, stop?: AbortSignal): Promise<Partial<Report>> {
  const folder = path.join(results, `faults-${plan.seed}`);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  const disk = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-disk-')));
  const violations: string[] = [];
  const violate = (what: string) => violations.push(`Seed ${plan.seed}: ${what}`);
  try {
    const [program, ...words] = [
      ...withSmallDisk(disk, megabytesFor(plan.count)),
      ...[process.execPath, '--import', 'tsx', 'e2e/faults/one-world.ts', JSON.stringify({ plan, folder, disk })],
    ];
    const child = spawn(program, words, { cwd: REPOSITORY, stdio: ['ignore', 'inherit', 'inherit', 'ipc'] });
    stop?.addEventListener('abort', () => child.kill());
    child.on('message', (line: string) => {
      trace(line, plan.seed);
      if (line.startsWith('VIOLATION ')) violate(line.slice('VIOLATION '.length));
    });
    const [code, signal] = await once(child, 'close');
    if (code === 0) {
      const report: Report = JSON.parse(fs.readFileSync(path.join(folder, 'report.json'), 'utf8'));
      return { ...report, violations: report.violations.map((what) => `Seed ${plan.seed}: ${what}`) };
    }
    violate(`The world ended with ${signal ?? `code ${code}`}, and has no report.`);
    return { violations };
  } finally {
    fs.rmSync(disk, { recursive: true, force: true });
  }
}

/** Runs each plan in a world of its own, side by side. Each leaves its files in a folder below `results`. */
export const runWorlds = async (plans: Plan[], results: string, trace: Trace, stop?: AbortSignal): Promise<Report> =>
  addUp(await Promise.all(plans.map((plan) => runWorld(plan, results, trace, stop))));
