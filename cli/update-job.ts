import { json } from 'node:stream/consumers';
import { findPaths } from '../server/config/paths.ts';
import { runJob } from '../server/updates/job.ts';
import { findDaemon } from './service-control.ts';

/** What `aipager update --job` runs. All its imports are static, since its own files are replaced under it. */
export async function runUpdateJob(): Promise<void> {
  await runJob(findPaths(), await json(process.stdin), findDaemon);
}
