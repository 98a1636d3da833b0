import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { build } from 'vite';
import type { Figure } from './figure.ts';

/** Built as the product is: the loader of these benchmarks wraps every closure of ours, and none of the parser's. */
export default async function (): Promise<Figure[]> {
  const outDir = path.resolve('test-results/decide');
  const ssr = path.join(import.meta.dirname, 'decide-timing.ts');
  await build({ configFile: false, logLevel: 'error', build: { ssr, outDir, target: 'node20' } });
  const program = `import('${outDir}/decide-timing.js').then(async (it) => console.log(JSON.stringify(await it.default())))`;
  return JSON.parse(String(execFileSync(process.execPath, ['-e', program])));
}
