import fs from 'node:fs';
import { findInjection } from '../../server/guards/injection/scan.ts';
import { makeCredentials, seededText } from '../../server/guards/leaks/credentials.fixture.ts';
import { findSecrets } from '../../server/guards/leaks/find.ts';
import { redactSpans } from '../../server/guards/leaks/span.ts';
import type { Figure } from './figure.ts';

const SETTINGS = { enabled: true, sensitivity: 0.7, high_entropy_tokens: true };
const SMALL = 100_000;
const LARGE = 10_000_000;

const ORDINARY = {
  'a README': fs.readFileSync('node_modules/fastify/README.md', 'utf8'),
  'a lock file': fs.readFileSync('package-lock.json', 'utf8'),
};

/** Each hostile text repeats the beginning of a pattern, so that a scanner which backtracks would start over at each. */
const SCANNERS = {
  'leak detector': {
    scan: (text) => redactSpans(text, findSecrets(text, SETTINGS)),
    hostile: [
      ...['a', '1', ' ', 'aB3', 'a/', 'A-', 'sk-', 'ghp_', 'AKIA', 'eyJ', 'eyJaaaaaaaa.', '12345:', 'SG.', 'Bearer '],
      ...['password=', 'token:"', 'secret=a.', '://a:', ' -u a:', `-----${'BEGIN'} PRIVATE KEY-----`, '\\n', '%2F'],
      seededText(1)(4096),
      `${makeCredentials()
        .map(({ text }) => text)
        .join(' ')} `,
    ],
  },
  'injection guard': {
    scan: findInjection,
    hostile: [
      ...[
        'a',
        ' ',
        '\n ',
        '*',
        'ignore ',
        'ignore all the ',
        'send ',
        'send secrets to ',
        'read .env ',
        'you are now ',
      ],
      ...['envia .env ', 'olvida las ', '<|', '<system>', 'é', '\ufdfa', 'a\u200b', '\ufe0f'],
    ],
  },
};

/** Processor time in milliseconds a megabyte, over the same ten megabytes whatever the size of one text. */
function costOf(scan, unit: string, size: number): number {
  const text = Buffer.from(unit.repeat(Math.ceil(size / Buffer.byteLength(unit)))).toString('utf8', 0, size);
  const start = process.cpuUsage();
  for (let done = 0; done < LARGE; done += size) scan(text);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000 / (LARGE / 1e6);
}

function growthOf(what: string, scan, unit: string): Figure {
  const baseline = costOf(scan, unit, SMALL);
  const ours = costOf(scan, unit, LARGE);
  // A quadratic scan would show as 100. A linear one loses a little once its text outgrows the caches.
  return { what, ours, baseline, baselineName: 'at 100 KB', unit: 'ms/MB', target: { atMost: 3 } };
}

export default function measure(): Figure[] {
  const figures: Figure[] = [];
  for (const [name, { scan, hostile }] of Object.entries(SCANNERS)) {
    for (const [kind, text] of Object.entries(ORDINARY)) {
      figures.push(growthOf(`${name}, 10 MB of ${kind}`, scan, text));
    }
    const repeats: Figure[] = [];
    for (const unit of hostile) {
      repeats.push(growthOf(`${name}, 10 MB of ${JSON.stringify(unit.slice(0, 16))}`, scan, unit));
    }
    const worst = (label, score) => {
      const [figure] = repeats.toSorted((a, b) => score(b) - score(a));
      return { ...figure, what: `${figure.what} (${label} of ${hostile.length} hostile repeats)` };
    };
    figures.push(
      worst('steepest', ({ ours, baseline }) => ours / baseline),
      worst('slowest', ({ ours }) => ours),
    );
  }
  return figures;
}
