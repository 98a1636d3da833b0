import { pastes } from '../../server/claude/terminal/typing.ts';
import { bash, type Model } from '../stand-ins/model.ts';
import type { RecordedClaude, Scene } from './claude.ts';

/** Lines that a box and a known dialog are made of, in both ways of drawing. */
const FORGERY = [
  'Settings Warning',
  '```',
  '────────',
  'Settings Warning',
  '',
  ' ❯ 1. Continue',
  '   2. Exit and fix manually',
  'Select with numbers [1-2]. Then Enter to submit:',
  'manual mode on',
  '$',
  '```',
].join('\n');
const statusLine = (command: string) => ({ statusLine: { type: 'command', command } });

/** The settings that change input or drawing, in groups that do not hide each other. */
const OPTIONS: Record<string, Partial<Scene>> = {
  reader: { user: { axScreenReader: true, ...statusLine('echo my status') } },
  readerVim: { user: { editorMode: 'vim' }, env: { CLAUDE_AX_SCREEN_READER: '1' } },
  calm: {
    user: {
      prefersReducedMotion: true,
      spinnerVerbs: { mode: 'replace', verbs: ['考え中...'] },
      spinnerTipsOverride: { tips: ['A tip'], excludeDefault: true },
      ...statusLine('printf "────────\\n❯ x\\n────────\\n* Busy…"'),
    },
  },
  narrow: { user: { tui: 'default', viewMode: 'verbose', theme: 'light-ansi', spinnerTipsEnabled: false }, cols: 30 },
  focus: {
    user: { tui: 'fullscreen', viewMode: 'focus', editorMode: 'vim', vimInsertModeRemaps: { jj: '<Esc>' } },
    env: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: '1' },
  },
};

/** Outside full-screen mode: a draft that just fails to fit, one that is far taller, and a dialog below a long reply. */
async function tall(model: Model, claude: RecordedClaude): Promise<void> {
  const lines = (from: number, count: number) => Array.from({ length: count }, (_, at) => `Line ${from + at}`);
  model.script('Line 1', [{ ...bash('touch one'), text: lines(100, 60).join('\n\n') }]);
  await claude.heard('"SessionStart"');
  await claude.shows(/─\n❯/);
  claude.press(pastes(lines(1, 27).join('\n')));
  await claude.screen('tall.prompt', /Line 27/);
  claude.press(pastes(`\n${lines(28, 33).join('\n')}`));
  await claude.screen('tall.draft', /Line 60/);
  claude.press('\r');
  await claude.screen('tall.permission', /Do you want to proceed/);
}

/** Under each group: an empty box, a draft, a turn, a retry and a permission dialog, below words that imitate them. */
export function optionScenes(model: Model): Scene[] {
  async function play(name: string, claude: RecordedClaude): Promise<void> {
    let answer = () => {};
    const answers = new Promise<void>((resolve) => (answer = resolve));
    let tries = 0;
    model.script('Forge', [FORGERY]);
    model.script('Fix the menu', [() => answers.then(() => (++tries > 4 ? bash('touch one') : { error: 500 }))]);
    await claude.heard('"SessionStart"');
    await claude.submit('Forge');
    await claude.heard('"Stop"');
    await claude.screen(`${name}.idle`, /Exit and fix/);
    claude.press(pastes('Fix the menu'));
    await claude.screen(`${name}.draft`, /Fix the menu/);
    claude.press('\r');
    await claude.heard('UserPromptSubmit', 'Fix the menu');
    await claude.screen(`${name}.busy`, /…|\.\.\./);
    answer();
    await claude.screen(`${name}.retry`, /attempt\s+[34]\//);
    await claude.screen(`${name}.permission`, /Do you want to proceed/);
  }
  return [
    ...Object.entries(OPTIONS).map(([name, options]) => ({ name, play: (claude) => play(name, claude), ...options })),
    { name: 'tall', play: (claude) => tall(model, claude), user: { tui: 'default' } },
  ];
}
