import type { Access } from '../access/access.ts';
import type { People } from '../access/people.ts';
import type { Approvals } from '../approvals/approvals.ts';
import type { Health } from '../contract/control.ts';
import type { NotificationSettings } from '../sessions/notifications.ts';
import type { Needs } from '../sessions/parts.ts';
import type { Presence } from '../sessions/presence.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Tunnel } from '../tunnel/tunnel.ts';
import type { Updates } from '../updates/updates.ts';
import type { Rulebook } from '../walls/rulebook.ts';

/** What the HTTP adapter is given. */
export type Core = Needs & {
  access: Access;
  people: People;
  sessions: Sessions;
  approvals: Approvals;
  presence: Presence;
  rulebook: Rulebook;
  notifications: NotificationSettings;
  updates: Updates;
  tunnel: Pick<Tunnel, 'url' | 'state' | 'health'>;
  bot: { health(): Health };
  /** The port that is really held. */
  port(): number;
  /** Trouble that concerns everyone, a sentence each. */
  problems(): string[];
  /** Applies the settings and the token as they are on disk. */
  reload(): Promise<void>;
  stop(): void;
};
