import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptyContainers, extentOfHooks, isOutsideEntry, withHooks, withoutHooks } from './user-hooks.ts';

const SCRIPT = "/home/d'é v/state/aipager-outside-hook.sh";
const entry = fc.record({
  hooks: fc.array(fc.record({ type: fc.constant('command'), command: fc.string() }), { maxLength: 2 }),
});
const hooks = fc.dictionary(fc.constantFrom('PreToolUse', 'Stop', 'Notification'), fc.array(entry, { maxLength: 2 }));
const space = fc.constantFrom('', ' ', '\n', '\r\n', '\t', '\n\n    ');

/** Settings as people save them: any spacing between the tokens, and perhaps a BOM. */
const texts = fc
  .tuple(
    fc.record({ env: fc.jsonValue({ maxDepth: 2 }), hooks, model: fc.string() }, { requiredKeys: [] }),
    fc.array(space, { minLength: 1, maxLength: 5 }),
    fc.constantFrom('', '\uFEFF'),
  )
  .map(([settings, spaces, mark]) => {
    let at = 0;
    return mark + JSON.stringify(settings, null, 1).replace(/\n */g, () => spaces[at++ % spaces.length]) + spaces[0];
  });
const parsed = (text: string) => JSON.parse(text.replace(/^\uFEFF/, ''));

test("adding the hooks keeps all of the user's settings, and removing them gives the same bytes back", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const hooked = withHooks(text, SCRIPT);
      expect([extentOfHooks(text, SCRIPT), extentOfHooks(hooked, SCRIPT)]).toEqual(['none', 'all']);
      const [{ hooks: before = {}, ...others }, { hooks: after, ...rest }] = [parsed(text), parsed(hooked)];
      expect(rest).toEqual(others);
      for (const event of Object.keys(after))
        expect(after[event].filter((one) => !isOutsideEntry(one))).toEqual(before[event] ?? []);
      expect(withoutHooks(hooked, SCRIPT, emptyContainers(text))).toBe(text);
    }),
    { seed: 16, numRuns: 400 },
  );
});

test('what the user has added since stays, also inside an entry of ours and after Claude Code rewrote the file', () => {
  const settings = parsed(withHooks('{}', SCRIPT));
  const own = { type: 'command', command: 'say done' };
  settings.hooks.Stop[0].hooks.push(own);
  settings.hooks.PreToolUse.push({ hooks: [own] });
  const rest = withoutHooks(JSON.stringify({ ...settings, model: 'sonnet' }, null, 2), SCRIPT, []);
  const expected = { hooks: { PreToolUse: [{ hooks: [own] }], Stop: [{ hooks: [own] }] }, model: 'sonnet' };
  expect(rest).toBe(JSON.stringify(expected, null, 2));
});

test("another installation's hooks are left alone", () => {
  const other = withHooks('{}', '/other/aipager-outside-hook.sh');
  expect(withoutHooks(withHooks(other, SCRIPT), SCRIPT, [])).toBe(other);
});
