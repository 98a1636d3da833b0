import { card, finished, gate, send, tap, timeline } from '../app/steps.ts';
import { stockShop } from '../demo/shop.ts';
import { PROMPTS, tellStory } from '../demo/story.ts';
import { expect, test } from '../harness/app.ts';

test('the app', async ({ world, openApp }) => {
  async function neighbour(
    name: string,
    project: string,
    branch: string,
    prompt: string,
    steps: (cwd: string) => unknown[],
  ) {
    const cwd = world.makeProject(`code/${project}`);
    world.git('-C', cwd, 'switch', '--create', branch);
    world.model.script(prompt, steps(cwd));
    return world.session({ name, cwd, prompt, level: 'full' });
  }
  const write = (file_path: string, lines: number) => ({
    tool: 'Write',
    input: { file_path, content: 'text\n'.repeat(lines) },
  });

  tellStory(world.model, stockShop(world));
  world.git('switch', '--create', 'fix/checkout');
  const guide = await neighbour('install-guide', 'docs', 'install', 'Write the install guide', (cwd) => [
    write(`${cwd}/install.md`, 64),
    'The guide now covers Linux and macOS.',
  ]);
  const search = await neighbour('search', 'api', 'product-search', 'Add product search', (cwd) => [
    write(`${cwd}/src/search/index.ts`, 128),
    { text: [gate()] },
  ]);
  await guide.event(({ type }) => type === 'turn');
  await search.event(({ state }) => state === 'done');
  const session = await world.session({ name: 'checkout', prompt: PROMPTS.fix });
  const route = `session/${session.id}`;
  const [light, dark] = [await openApp({ scale: 2 }), await openApp({ scale: 2, scheme: 'dark', route })];

  await expect(card(light)).toContainText('npm test');
  await expect(light.button(/^install-guide/)).toContainText('+64');
  await light.shot('home');
  await tap(card(light), 'Allow');

  await expect(card(dark).locator('[class*="hljs"], mark, ins').first()).toBeVisible();
  await dark.shot('edit');
  const desktop = await openApp({ size: 'desktop', telegram: false, route });
  await expect(card(desktop)).toContainText('item.quantity');
  await desktop.shot('desktop');
  await tap(card(dark), 'Allow');
  await tap(card(dark, 'npm test'), 'Allow');

  await light.button(/^checkout (Working|Idle)/).click();
  await finished(light, 1);
  await light.shot('timeline');

  await send(dark, PROMPTS.discounts);
  await card(light).getByRole('radio', { name: 'After the discount' }).check();
  await expect(timeline(light)).toContainText('2 calls');
  await light.shot('question');

  await dark.page.getByRole('tab', { name: 'Terminal' }).click();
  await expect(dark.page.getByRole('region', { name: 'Terminal screen' })).toContainText('After the discount');
  await dark.shot('terminal');

  await light.back();
  await light.button('New session').click();
  await light.page.getByLabel('First message').fill('Show the saving on the receipt');
  await light.shot('new-session');
});
