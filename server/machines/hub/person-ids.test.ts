import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { acrossLink } from '../../access/hub-people.ts';
import { callRoutes, crossesLink, FeedFrame } from '../link/protocol.ts';
import { parseFromMachine } from './person-ids.ts';

const across = (value: unknown) => parseFromMachine(JSON.stringify(value));

test("the hub's people get their ids back, and the machine's own keep theirs", () => {
  const [hubs, desk] = [
    { id: acrossLink(1001), name: 'A' },
    { id: 0, name: 'Owner' },
  ];
  const event = { id: -5, authors: [hubs, desk], turn: { steerableBy: [acrossLink(0), 7] }, estop: { by: 'A' } };
  expect(across([event])).toEqual([
    { ...event, authors: [{ id: 1001, name: 'A' }, desk], turn: { steerableBy: [0, 7] } },
  ]);
});

test("a call's input is never changed, whatever its fields are called", () => {
  const json = fc.dictionary(
    fc.constantFrom('author', 'by', 'id', 'x'),
    fc.oneof(fc.integer(), fc.record({ id: fc.integer() })),
  );
  fc.assert(
    fc.property(json, (input) => void expect(across({ approval: { input } })).toEqual({ approval: { input } })),
    { seed: 1 },
  );
});

test('every field that holds a person in what a machine sends is translated', () => {
  const replies = Object.entries(callRoutes).flatMap(([key, { reply }]) => (crossesLink(key) ? [reply] : []));
  const fields = new Set<string>();
  function visit(node, field = ''): void {
    if (typeof node !== 'object' || node === null) return;
    const { id, name } = node.properties ?? {};
    if (['number', 'integer'].includes(id?.type) && name?.type === 'string') fields.add(field);
    for (const [key, child] of Object.entries(node))
      if (key === 'properties') for (const [inner, schema] of Object.entries(child)) visit(schema, inner);
      else visit(child, field);
  }
  for (const schema of [FeedFrame, ...replies]) visit(z.toJSONSchema(schema, { unrepresentable: 'any' }));
  expect(fields).toContain('answeredBy');
  for (const field of fields) expect(across({ [field]: { id: -8 } }), field).toEqual({ [field]: { id: 7 } });
});
