import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readGreeting } from './greeting.ts';
import { greetingLine } from './opening.ts';
import { PROTOCOL } from './protocol.ts';

const GREETING = { ...PROTOCOL, version: '1.0.0', id: 'id', name: 'hub', machine: 'box', isNew: true };

function pipeOf(bytes: Buffer, step: number) {
  const input = new PassThrough();
  void (async () => {
    for (let at = 0; at < bytes.length; at += step)
      await new Promise((done) => setImmediate(done, input.write(bytes.subarray(at, at + step))));
    input.end();
  })();
  return { input, output: new PassThrough(), close() {} };
}

test('a greeting is found after any noise and in any pieces, and what follows it is left whole', () =>
  fc.assert(
    fc.asyncProperty(fc.uint8Array(), fc.uint8Array(), fc.integer({ min: 1, max: 200 }), async (noise, rest, step) => {
      const pipe = pipeOf(Buffer.concat([noise, Buffer.from(greetingLine(GREETING)), rest]), step);
      expect(await readGreeting(pipe)).toEqual(GREETING);
      expect([...(await buffer(pipe.input))]).toEqual([...rest]);
    }),
    { seed: 1, numRuns: 50 },
  ));

test('endless noise is given up, and a version that is too old or too new is named', async () => {
  expect(await readGreeting(pipeOf(Buffer.alloc(1_000_000, 'x'), 50_000))).toBeNull();
  const greet = (versions: object) =>
    readGreeting(pipeOf(Buffer.from(greetingLine({ ...GREETING, ...versions })), 1000));
  await expect(greet({ speaks: 0, oldest: 0, version: '0.0.1' })).rejects.toThrow('where 0.0.1 is installed');
  await expect(greet({ speaks: 9, oldest: 8 })).rejects.toThrow('too far apart');
  expect(await greet({ speaks: 9, oldest: PROTOCOL.speaks })).toMatchObject({ speaks: 9 });
});
