import fc from 'fast-check';
import { expect, test } from 'vitest';
import { contrast, paletteOf } from './theme.ts';

const hex = (channels) => `#${channels.map((value) => value.toString(16).padStart(2, '0')).join('')}`;
const color = (min = 0, max = 255) => fc.array(fc.integer({ min, max }), { minLength: 3, maxLength: 3 }).map(hex);
const themeOn = (ground) =>
  fc.record({
    bg_color: ground,
    secondary_bg_color: ground,
    text_color: color(),
    hint_color: color(),
    link_color: color(),
    button_color: color(),
    button_text_color: color(),
    destructive_text_color: color(),
  });

test('contrast is WCAG’s ratio', () => {
  expect(contrast('#000000', '#ffffff')).toBeCloseTo(21);
  expect(contrast('#767676', '#ffffff')).toBeCloseTo(4.54);
});

test('in any light or dark theme, every text colour reaches AA on every ground', () => {
  fc.assert(
    fc.property(
      fc.oneof(themeOn(color(0, 60)), themeOn(color(215, 255)), fc.constant({})),
      fc.boolean(),
      (theme, dark) => {
        const { colors } = paletteOf(theme, dark);
        const grounds = Object.keys(colors).filter((name) => /^(page|surface|fill)$|-tint$/.test(name));
        for (const ink of ['text', 'hint', 'accent', 'success', 'warning', 'danger']) {
          for (const ground of grounds) expect(contrast(colors[ink], colors[ground])).toBeGreaterThanOrEqual(4.5);
        }
        expect(contrast(colors.button, colors['on-button'])).toBeGreaterThanOrEqual(4.5);
      },
    ),
    { seed: 1 },
  );
});

test('Telegram’s theme decides between light and dark, and the system only without one', () => {
  expect(paletteOf({ bg_color: '#17212b' }, false).scheme).toBe('dark');
  expect(paletteOf({ bg_color: '#ffffff' }, true).scheme).toBe('light');
  expect(paletteOf({}, true).scheme).toBe('dark');
});
