import { openDesk } from '../harness/desk.ts';
import { CLAUDE } from '../harness/machine.ts';
import { until, type World } from '../harness/world.ts';

export const outsideSessions = async (world: World) => (await world.api().get('/api/outside')).sessions;

/** Waits until a session outside fits, and returns it. */
export const outside = (world: World, fits: (session) => unknown) =>
  until(
    `a session outside where ${fits}`,
    async () => (await outsideSessions(world)).find(fits),
    async () => JSON.stringify(await outsideSessions(world)),
  );

/** Plain `claude` in a terminal, in the project. The world ends it. Auto mode would need the real API. */
export async function plainClaude(world: World, ...args: string[]) {
  const desk = openDesk([CLAUDE, '--permission-mode=manual', ...args], world.project, world.env);
  await desk.shows('❯');
  return desk;
}

export const isAlive = (pid: number): boolean => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};
