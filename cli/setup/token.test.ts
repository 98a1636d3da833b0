import fc from 'fast-check';
import { expect, test } from 'vitest';
import { newBotToken } from '../../e2e/stand-ins/bot-api.ts';
import { tokenIn } from './token.ts';

const token = newBotToken();

test('the token is found however it was pasted or saved', () => {
  const before = fc.constantFrom('', ' ', '\ufeff', '"', '\r\n', 'bot', 'AIPAGER_BOT_TOKEN=', '[12:30] Your token:\n');
  const after = fc.constantFrom('', '\n', '\r\n\r\n', '"', '.', '\u200b', '\nKeep it safe.', `\n${token}`);
  fc.assert(
    fc.property(fc.array(before), after, (opening, ending) => {
      expect(tokenIn(opening.join('') + token + ending)).toBe(token);
    }),
    { seed: 1 },
  );
});

test.each([
  ['', /not a bot token/],
  ['@my_pager_bot', /not a bot token/],
  [token.split(':')[1], /not a bot token/],
  [`${token}\n${newBotToken()}`, /more than one/],
])('what is not one token is refused (%#)', (pasted, why) => {
  expect(() => tokenIn(pasted)).toThrow(why);
});
