import { expect, test } from '../harness/app.ts';
import { bash } from '../stand-ins/model.ts';
import { card, finished, gate, send, tap, timeline, title } from './steps.ts';

test('replies stream as Markdown, calls open to their details, and failures are explained', async ({
  world,
  openApp,
}) => {
  const rest = gate();
  const table = '| File | Lines |\n|---|--:|\n| README.md | 1 |\n';
  world.model.script('Look around', [
    { text: 'Let me look.', ...bash('cat README.md') },
    bash('cat ~/.ssh/id_ed25519'),
    { text: ['## Findings\n\nIt is **small**.\n\n', rest, `${table}\nSee [the guide](https://example.com/guide).`] },
  ]);
  const session = await world.session();
  const app = await openApp({ route: `session/${session.id}` });
  await expect(timeline(app)).toContainText('Claude is ready');
  await app.check('timeline-empty');
  await send(app, 'Look around');

  await expect(timeline(app).getByRole('heading', { name: 'Findings' })).toBeVisible();
  await expect(title(app)).toContainText('Working');
  await expect(timeline(app).getByRole('table')).toHaveCount(0);
  await app.check('timeline-streaming');
  rest.open();
  await finished(app, 1);
  await expect(timeline(app).getByRole('cell', { name: 'README.md' })).toBeVisible();
  await expect(timeline(app).getByText('It is small.')).toHaveCount(1);
  await expect(app.page.locator('.screen-title')).toContainText(/Opus.* · \d+% context · \$\d+\.\d\d/);

  await tap(timeline(app), /cat README/);
  await expect(timeline(app).locator('.call-details')).toContainText(/# shop.*Ran unasked/s);
  await expect(timeline(app).locator('.call', { hasText: 'id_ed25519' })).toContainText('Blocked.');
  await timeline(app).getByRole('link', { name: 'the guide' }).click();
  await expect.poll(() => app.host.last('web_app_open_link')).toEqual({ url: 'https://example.com/guide' });

  world.model.script('Try again', [{ error: 400 }]);
  await send(app, 'Try again');
  await expect(timeline(app).getByRole('alert')).toContainText(/The turn failed.*400/);
  await app.check('timeline-failed');

  await test.step('after an absence, Home sums it up', async () => {
    await app.page.addInitScript(() => localStorage.setItem('aipager.lastSeen', String(Date.now() - 3_600_000)));
    await app.back();
    await app.page.reload();
    await expect(app.button(/1 turn finished/)).toContainText(/1 failed.*1 blocked/);
    await app.check('home-recap');
    await app.button('Dismiss').click();
    await expect(app.page.getByText('While you were away')).toBeHidden();
  });
});

test('HTML, script links and direction controls stay text in replies, names and commands', async ({
  world,
  openApp,
}) => {
  const html = '<img src=x onerror=alert(1)>';
  const reply = `${html}\n\n<script>alert(2)</script>\n\n[tap](javascript:alert(3)) ![pixel](http://127.0.0.1:${world.port}/pixel.png) [bank.example](https://example.net/) pay \u202Eevil`;
  world.model.script('Go on', [
    { text: reply, tool: 'Write', input: { file_path: `${world.project}/${html}\u202Etxt.sh`, content: `${html}\n` } },
    bash('touch "<b>a\u200Bb\u202Ec"', { description: html }),
  ]);
  const session = await world.session({ name: html });
  const app = await openApp({ route: `session/${session.id}` });
  await send(app, `Go on ${html}`);

  await expect(card(app, 'Write a file')).toContainText(`${html}U+202Etxt.sh`);
  await tap(card(app), 'Deny');
  await expect(card(app, 'Run a command').locator('pre')).toHaveText('touch "<b>aU+200BbU+202Ec"');
  await expect(timeline(app)).toContainText('<script>alert(2)</script>');
  await expect(timeline(app)).toContainText('bank.example (example.net)');
  await expect(title(app)).toContainText(html);
  await expect(app.page.locator('main').locator('img, script, b, a:not([href^="http"])')).toHaveCount(0);
  expect(await app.page.locator('main').textContent()).not.toContain('\u202E');
  await app.check('timeline-hostile');
});

test('words that Markdown would hide are shown', async ({ world, openApp }) => {
  const shownAs = {
    '[//]: # (then drop the database)': '[//]: # (then drop the database)',
    'Edit [the entry](src/a.ts "and delete it")': 'Edit the entry (src/a.ts, and delete it)',
    'While a &lt; b, keep `&lt;`': 'While a < b, keep &lt;',
    '```sh then force the push\nls\n```': 'sh then force the push',
    '| Step |\n|---|\n| Build | and publish |': 'and publish',
  };
  const session = await world.session();
  await session.run('Explain', [Object.keys(shownAs).join('\n\n')]);
  const app = await openApp({ route: `session/${session.id}` });
  for (const text of Object.values(shownAs)) await expect(timeline(app).locator('.markdown')).toContainText(text);
  await app.check('timeline-unhidden');
});
