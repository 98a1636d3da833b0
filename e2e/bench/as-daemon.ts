import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { build } from 'vite';
import { SMALL_HEAP_FLAGS } from '../../server/config/small-heap.ts';
import type { Figure } from './figure.ts';

/**
 * Runs `NAME.ts` of this folder in a process with the daemon's V8 flags. It is built as the product is: the loader of
 * these benchmarks wraps every closure of ours, and none of a library's.
 */
export async function measureAsDaemon(name: string): Promise<Figure[]> {
  const outDir = path.resolve('test-results', name);
  const ssr = path.join(import.meta.dirname, `${name}.ts`);
  await build({ configFile: false, logLevel: 'error', build: { ssr, outDir, target: 'node20' } });
  const program = `
    for (const flag of ${JSON.stringify(SMALL_HEAP_FLAGS)}) require('node:v8').setFlagsFromString(flag);
    import('${outDir}/${name}.js').then(async (it) => console.log(JSON.stringify(await it.default())));`;
  return JSON.parse(String(execFileSync(process.execPath, ['-e', program])));
}
