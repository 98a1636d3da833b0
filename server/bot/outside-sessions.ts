import path from 'node:path';
import { outsideId } from '../contract/outside-id.ts';
import type { Redactor } from '../guards/redactor.ts';
import type { OutsideList } from '../outside/list.ts';
import type { Audience } from './audience.ts';

/** This machine's sessions outside aipager, named for their folders. Only an owner's own chat learns of them. */
export type OutsideFor = (chatId: number) => { name: string; status: string; hasHooks: boolean }[];

type OutsideForDeps = { outside: Pick<OutsideList, 'glance'>; audience: Audience; redactor: Redactor };

export function createOutsideFor({ outside, audience, redactor }: OutsideForDeps): OutsideFor {
  return (chatId) =>
    audience.mayRead(chatId, outsideId(''))
      ? outside.glance().map(({ cwd, ...rest }) => ({ name: redactor.redact(path.basename(cwd)), ...rest }))
      : [];
}
