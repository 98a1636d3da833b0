import { expect, test } from 'vitest';
import { DIALOGS, openHost } from './session.fixture.ts';

const PLAIN = {
  box: '',
  spinner: false,
  inserting: false,
  menu: null,
  refused: false,
  refusedPrompt: '',
  retry: null,
  blank: false,
  spinning: false,
};

const selecting = (label: RegExp) =>
  expect.objectContaining({
    options: expect.arrayContaining([{ label: expect.stringMatching(label), selected: true }]),
  });

test.each(
  Object.entries({
    idle: {},
    hint: {},
    interrupted: {},
    draft: { box: 'Fix the menu' },
    putBack: { box: 'Fix the menu' },
    command: { box: expect.stringMatching(/^\/context /) },
    shell: { box: '!ls' },
    scrolled: { box: expect.stringMatching(/^(?!Line 1\n)(Line \d+\n)+Line 60$/) },
    'tall.prompt': { box: expect.stringMatching(/^Line 1\n(Line \d+\n)+Line 27$/) },
    'tall.draft': { box: expect.stringMatching(/^(?!Line 1\n)(Line \d+\n)+Line 60$/) },
    busy: { spinner: true, spinning: true },
    streaming: { spinner: true, spinning: true },
    refused: { box: 'Refuse this', refused: true, refusedPrompt: 'Refuse this' },
    vimInsert: { inserting: true },
    vimNormal: {},
    trustNo: { box: null, menu: selecting(/^No, exit/) },
    trustYes: { box: null, menu: selecting(/^Yes, I trust/) },
  }),
)('the recorded screen "%s" is read for what it is', async (name, expected) => {
  const { show, terminal } = openHost();
  await show(name);
  expect({ ...terminal.screen(), spinning: terminal.spinning() }).toEqual({ ...PLAIN, ...expected });
});

test.each(DIALOGS)('the dialog "%s" has no box', async (name) => {
  const { show, terminal } = openHost();
  await show(name);
  expect(terminal.screen()).toMatchObject({ box: null, blank: false });
});

test('a hint is on the screen but not in the box', async () => {
  const { show, terminal } = openHost();
  await show('hint');
  expect(terminal.text()).toMatch(/^❯\sTry "/m);
  expect(terminal.screen().box).toBe('');
});
