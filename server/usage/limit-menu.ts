import type { AgentDriver } from '../claude/driver.ts';
import { isLimitMenu } from '../claude/usage-limit.ts';
import type { Infrastructure } from '../store/infrastructure.ts';

/** Someone who pressed a key this recently is left to answer the menu. */
const DESK_MS = 60_000;
/** A second Esc would cancel Claude Code's own continuation, or open its rewind dialog. */
const GAP_MS = 3000;

/** Closes the menu that Claude Code opens at a limit, behind which no message could ever be typed. */
export function createLimitMenuCloser(agent: AgentDriver): (id: string) => Promise<void> {
  const lookedAt = new Map<string, number>();
  return async (id) => {
    const { phase, deskAt } = agent.state(id) ?? {};
    const isRecent = (at: number | null | undefined, ms: number): boolean => Date.now() - (at ?? 0) < ms;
    if (phase !== 'dialog' || isRecent(deskAt, DESK_MS) || isRecent(lookedAt.get(id), GAP_MS)) return;
    lookedAt.set(id, Infinity);
    try {
      if (isLimitMenu((await agent.screen(id)).text)) agent.press(id, 'escape');
    } finally {
      lookedAt.set(id, Date.now());
    }
  };
}

type MenuWatchDeps = Pick<Infrastructure, 'bus' | 'log'> & { closeMenu(id: string): Promise<void> };

/** A subagent that meets a limit also opens the menu, after a turn that went well and left nothing to wait for. */
export function watchForLimitMenus({ bus, log, closeMenu }: MenuWatchDeps): void {
  const timers = new Map<string, NodeJS.Timeout>();
  bus.subscribe((event) => {
    if (event.type !== 'session') return;
    const { id, unknownDialog } = event.session;
    const report = (error: unknown): void => log.error({ err: error, session: id }, 'could not look for a limit menu');
    if (!unknownDialog) {
      clearInterval(timers.get(id));
      timers.delete(id);
    } else if (!timers.has(id)) timers.set(id, setInterval(() => closeMenu(id).catch(report), GAP_MS).unref());
  });
}
