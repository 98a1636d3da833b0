import type { Actor } from '../contract/rights.ts';
import type { Notifications } from '../contract/system.ts';
import type { Needs } from './parts.ts';

/** The settings for the bot's notices, as the app changes them. */
export type NotificationSettings = { change(actor: Actor, change: Partial<Notifications>): void };

export function createNotificationSettings({ settings, bus, rights, guards }: Needs): NotificationSettings {
  return {
    change(actor, change) {
      // They hold for everyone.
      rights.require(actor, 'people');
      const given = Object.entries({ answers: change.answers, hold_seconds: change.holdSeconds });
      settings.edit(
        ...given.flatMap(([key, value]) => (value === undefined ? [] : [{ set: ['notifications', key], value }])),
      );
      guards.audit.record({ actor, action: 'notifications.changed', detail: change });
      bus.publish({ type: 'changed', topic: 'system' });
    },
  };
}
