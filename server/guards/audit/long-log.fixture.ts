import fs from 'node:fs';
import path from 'node:path';
import { readOrCreateKey } from '../../config/private-file.ts';
import { START, signEntry } from './chain.ts';

const PEOPLE = ['Ana', 'Ben', 'Chloé'];
const ACTIONS = [
  'call.allow',
  'call.ask',
  'request.allowed',
  'call.allow',
  'call.deny',
  'rules.changed',
  'request.denied',
];

/** Writes a signed log of so many entries, spread evenly over the last so many days, as a crash would leave it unrecorded. */
export function writeLongLog(stateDir: string, count: number, days = 100): string {
  const file = path.join(stateDir, 'audit.jsonl');
  const key = readOrCreateKey(path.join(stateDir, 'audit.key'));
  const [now, lines] = [Date.now(), []];
  let link = START;
  for (let seq = 1; seq <= count; seq++) {
    const signed = signEntry(key, link, {
      at: Math.round(now - ((count - seq + 0.5) / count) * days * 86_400_000),
      actor: { id: 1 + (seq % 3), name: PEOPLE[seq % 3] },
      action: ACTIONS[seq % 7],
      sessionId: `session-${Math.floor(seq / 100)}`,
      detail: {
        tool: 'Bash',
        subject: `npm run "job-${seq}." -- --reporter dot`,
        call: `toolu_${seq}`,
        layer: 'default',
        reason: 'Commands ask first.',
      },
    });
    link = signed.link;
    lines.push(signed.line);
  }
  fs.writeFileSync(file, lines.join(''), { mode: 0o600 });
  return file;
}
