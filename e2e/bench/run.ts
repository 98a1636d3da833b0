import fs from 'node:fs';
import type { Figure } from './figure.ts';

const all = fs.readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
const round = (value: number) => Number(value.toPrecision(3));

function judge({ ours, baseline, unit, target }: Figure): [string, boolean] {
  const ratio = ours / baseline;
  if (!target) return [`${round(ratio)}×, no target`, true];
  if ('under' in target) return [`target at most ${target.under} ${unit}`, Math.max(ours, baseline) <= target.under];
  if ('within' in target)
    return [`${round(ours - baseline)} ${unit} more, target within ${target.within}`, ours - baseline <= target.within];
  return [`${round(ratio)}×, target at most ${target.atMost}`, ratio <= target.atMost];
}

let missed = false;
for (const name of names) {
  if (!all.includes(name)) throw new Error(`There is no benchmark "${name}". Choose from: ${all.join(', ')}.`);
  const figures: Figure[] = await (await import(`./${name}.bench.ts`)).default();
  for (const figure of figures) {
    const [result, met] = judge(figure);
    const { what, ours, baseline, baselineName, unit } = figure;
    console.log(
      `${met ? (figure.target ? 'met   ' : '      ') : 'MISSED'} ${what}: ${round(ours)} ${unit}; ${baselineName}: ${round(baseline)}; ${result}`,
    );
    missed ||= !met;
  }
}
process.exit(missed ? 1 : 0);
