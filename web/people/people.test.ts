import { expect, test } from 'vitest';
import { openAccess } from '../../server/access/access.fixture.ts';
import { deviceName } from './device-name.ts';
import { lossesOf } from './own-role.ts';

test.for([
  ['Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) Mobile/15E148', 'ios', 'iPhone (Telegram)'],
  [
    'Mozilla/5.0 (Linux; Android 14; K) Chrome/131.0 Safari/537.36 Telegram-Android/11.4.2 (Google Pixel 8; Android 14; SDK 34; HIGH)',
    'android',
    'Google Pixel 8 (Telegram)',
  ],
  ['Mozilla/5.0 (Macintosh; Intel Mac OS X 10.15) Gecko/20100101 Firefox/133.0', 'weba', 'Mac (Telegram Web, Firefox)'],
  ['Mozilla/5.0 (Windows NT 10.0) Chrome/131.0 Safari/537.36 Edg/131.0', null, 'Windows (Edge)'],
  ['', null, 'Device (browser)'],
])('%s on %s is named %s', ([userAgent, platform, name]) => expect(deviceName(userAgent, platform)).toBe(name));

test('a lower role of your own names what is lost, also where only its limits differ', () => {
  const roles = openAccess({
    roles: {
      twin: { extends: 'admin' },
      local: { extends: 'admin', folders: ['/srv/shop'] },
      watched: { extends: 'admin', approve_own: false },
    },
  }).rights.roles();
  const losses = (from, to) => lossesOf(roles.get(from), roles.get(to));
  expect(losses('owner', 'admin')).toMatch(/change security settings.*cannot undo this yourself/);
  expect(losses('admin', 'local')).toContain('only these folders: shop');
  expect(losses('admin', 'watched')).toContain('stricter limits');
  expect(losses('admin', 'twin')).toBeNull();
});
