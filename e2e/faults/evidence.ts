import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { orNull } from '../../server/contract/errors.ts';
import { openDatabase } from '../../server/store/database.ts';
import type { World } from '../harness/start-world.ts';
import { wholeTimeline } from './mirror.ts';
import { commandsIn } from './processes.ts';
import { heardFrom, readIn } from './witnesses.ts';
import type { Worker } from './worker.ts';

export type Evidence = Awaited<ReturnType<typeof gatherEvidence>>;

const linesOf = (file: string) => fs.readFileSync(file, 'utf8').split('\n').filter(Boolean);

/** What happened, from witnesses outside the product, beside what the product says happened. */
export async function gatherEvidence(worlds: World[], workers: Worker[]) {
  const [hub] = worlds;
  const runs = new Map<string, number>();
  for (const { folder } of workers)
    for (const mark of fs.readdirSync(path.join(folder, 'ran')))
      runs.set(mark, Math.max(1, linesOf(path.join(folder, 'ran', mark)).length));
  const folders = workers.map(({ folder }) => folder);
  const ended = folders.flatMap((folder) => fs.readdirSync(path.join(folder, 'ended')));
  const alive = commandsIn(folders).flatMap((command) => /^\S*sh \.\/mark \w+ (c\d+x)/.exec(command)?.[1] ?? []);
  const heard = worlds.flatMap(heardFrom);

  const timelines = await Promise.all(
    workers.map(({ id, name }) =>
      wholeTimeline(hub.api(), id).then(({ events }) => events.map((event) => ({ ...event, session: name }))),
    ),
  );
  const tasks = await Promise.all(
    workers.map(({ id }) =>
      hub
        .api()
        .get(`/api/sessions/${id}/tasks`)
        .then(({ tasks }) => tasks),
    ),
  );
  // The API lists only the requests that are open.
  const requests = worlds.flatMap((world) => {
    const db = openDatabase(world.paths.databaseFile);
    const rows = db.all(z.object({ body: z.string() }), 'SELECT body FROM approvals');
    db.close();
    return rows.map(({ body }) => JSON.parse(body).approval);
  });
  return {
    runs,
    ended,
    alive,
    heard,
    readIn: new Map(worlds.flatMap(readIn).reverse()),
    events: timelines.flat(),
    tasks: tasks.flat(),
    requests,
    chat: hub.telegram.messages(),
  };
}

/** With the part that the daemon has set aside for its size. */
export const wholeLog = (world: World): string =>
  (orNull(() => fs.readFileSync(`${world.paths.logFile}.1`, 'utf8')) ?? '') + world.log();
