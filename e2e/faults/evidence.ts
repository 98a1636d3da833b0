import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { openDatabase } from '../../server/store/database.ts';
import type { World } from '../harness/start-world.ts';
import { wholeTimeline } from './mirror.ts';
import type { Worker } from './worker.ts';

export type Evidence = Awaited<ReturnType<typeof gatherEvidence>>;

const promptFile = (world: World) => path.join(world.root, 'prompts.jsonl');
const linesOf = (file: string) => fs.readFileSync(file, 'utf8').split('\n').filter(Boolean);

/** A hook of the user's own, which writes down every prompt that Claude Code takes. */
export function witnessPrompts(world: World): void {
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: `cat >> '${promptFile(world)}'` }] }] };
  world.write(path.join(world.home, '.claude/settings.json'), JSON.stringify({ hooks }));
}

/** What happened, from witnesses outside the product, beside what the product says happened. */
export async function gatherEvidence(worlds: World[], workers: Worker[]) {
  const [hub] = worlds;
  const runs = new Map<string, number>();
  for (const { folder } of workers)
    for (const mark of fs.readdirSync(path.join(folder, 'ran')))
      runs.set(mark, Math.max(1, linesOf(path.join(folder, 'ran', mark)).length));
  const prompts = worlds.map((world) => fs.readFileSync(promptFile(world), { encoding: 'utf8', flag: 'a+' })).join();
  const submitted = [...prompts.matchAll(/Task (m\d+x)/g)].map(([, mark]) => mark);

  const timelines = await Promise.all(
    workers.map(({ id }) => wholeTimeline(hub.api(), id).then(({ events }) => events)),
  );
  // The API lists only the requests that are open.
  const requests = worlds.flatMap((world) => {
    const db = openDatabase(world.paths.databaseFile);
    const rows = db.all(z.object({ body: z.string() }), 'SELECT body FROM approvals');
    db.close();
    return rows.map(({ body }) => JSON.parse(body).approval);
  });
  return { runs, submitted, events: timelines.flat(), requests, chat: hub.telegram.messages() };
}
