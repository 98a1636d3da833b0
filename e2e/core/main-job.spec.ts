import { bash, expect, test } from '../harness/world.ts';

test('a message makes Claude ask, an allow runs the command, and the answer comes back', async ({ world }) => {
  world.model.script('Make the file', [{ text: 'Making it.', ...bash('touch made.txt') }, 'It is **made**.']);
  const session = await world.session({ name: 'shop' });
  const message = await session.send('Make the file');

  const request = await session.request();
  expect(request).toMatchObject({ sessionId: session.id, tool: 'Bash', input: { command: 'touch made.txt' } });
  expect(request.reason).toContain('No rule allows it');
  await session.status('waiting');
  expect(world.exists('made.txt')).toBe(false);

  await session.allow(request);
  expect(await session.turnOf(message)).toMatchObject({ outcome: 'done' });
  expect(world.exists('made.txt')).toBe(true);
  expect(await session.events()).toMatchObject([
    { type: 'message', text: 'Make the file', state: 'delivered', author: { id: 1001, via: 'app' } },
    { type: 'reply', text: expect.stringContaining('Making it.') },
    { type: 'tool', summary: 'touch made.txt', state: 'done', answeredBy: { id: 1001 } },
    { type: 'reply', text: 'It is **made**.', final: true },
    { type: 'turn' },
  ]);
  await world.telegram.waitFor(1001, 'It is made.');
  await session.status('idle');
  const { files } = await world.api().get(`/api/sessions/${session.id}/changes`);
  expect(files).toMatchObject([{ path: 'made.txt', added: 0, removed: 0 }]);

  expect(await world.api().delete(`/api/sessions/${session.id}`)).toMatchObject({ status: 'ended' });
  expect(await session.events('tool')).toHaveLength(1);
});
