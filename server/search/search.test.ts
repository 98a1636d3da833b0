import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { OWNER } from '../access/access.fixture.ts';
import { readStretch } from '../claude/records/passages.ts';
import { removeDatabase } from '../store/database.ts';
import { openCore } from '../wiring/core.fixture.ts';
import { openIndexStore } from './index-store.ts';
import { startIndexer } from './indexer.ts';
import { findPassages } from './queries.ts';
import { MOST_DELETED } from './reading.ts';
import { createSearch } from './search.ts';
import { excerptFor } from './words.ts';

vi.mock('../claude/records/passages.ts', { spy: true });

const BOUND = { id: 7, name: 'Sam', via: 'app' };
const ADMIN = { id: 8, name: 'Kim', via: 'app' };

function openSearch(security = {}) {
  const users = [
    { ...OWNER, role: 'owner' },
    { ...BOUND, role: 'bound' },
    { ...ADMIN, role: 'admin' },
  ];
  const core = openCore({
    security,
    roles: { bound: { extends: 'admin', folders: ['~/other'] } },
    telegram: { allowed_users: users.map(({ id, role }) => ({ id, role })) },
  });
  const { base, services, records, home, project, events } = core;
  function start() {
    const indexer = startIndexer({
      ...base,
      records,
      timeline: events,
      redact: services.redactor.redact,
      claudeHomes: () => [`${home}/.claude`],
    });
    onTestFinished(indexer.stop);
    return { indexer, search: createSearch({ ...services, records, indexer, resumable: core.conversations }) };
  }
  let { indexer, search } = start();
  return {
    ...core,
    restart(between = () => {}) {
      indexer.stop();
      between();
      ({ indexer, search } = start());
    },
    say: (key: string, text: string, final = true) => events.put(core.id, key, { type: 'reply', text, final }),
    /** Appends to a transcript, and returns its file. */
    append(id: string, text: string, { cwd = project, end = '\n', timestamp = '2025-01-01T00:00:00Z' } = {}) {
      const file = `${home}/.claude/projects/shop/${id}.jsonl`;
      fs.mkdirSync(`${home}/.claude/projects/shop`, { recursive: true });
      fs.appendFileSync(file, JSON.stringify({ type: 'user', cwd, timestamp, message: { content: text } }) + end);
      return file;
    },
    async find(query: string, by = OWNER, before?: number) {
      await Promise.all([indexer.catchUpEvents(), indexer.catchUpTranscripts(0)]);
      return (await search.find(by, query, before)).hits;
    },
    search: () => search,
  };
}

const texts = (hits) => hits.map(({ excerpt }) => excerpt.before + excerpt.match + excerpt.after);

function finds(text: string, query: string): boolean {
  const { db, setEvent } = openIndexStore(':memory:', '');
  setEvent({ id: 's', project: '/shop' }, 1, { kind: 'reply', at: 1, text, event: { id: 1, position: 1 } });
  const found = findPassages(db, query, { timelines: null, transcripts: null }, { count: 1 });
  db.close();
  return found.length > 0;
}

test.each([
  ['Ça coûte un Café', 'CAFE ca', 'Café'],
  ['Cafe\u0301 au lait', 'café', 'Cafe\u0301'],
  ['die Straße in Łódź', 'strasse lodz', 'Straße'],
  ['İstanbul ΟΔΟΣ', 'οδός', 'ΟΔΟΣ'],
  ['东京的库存已同步', '库存', '库存'],
  ['东京的库存已同步', '步', '步'],
  ['修复了checkout页面', 'checkout页', 'checkout页'],
  ['ﾃﾞｰﾀベースを更新', 'データベース', 'ﾃﾞｰﾀベース'],
  ['장바구니를 고쳤다', '장바구니', '장바구니'],
  ['call applyDiscount() in src/cart.ts', 'discount', 'Discount'],
  ['call applyDiscount() in src/cart.ts', 'cart.ts', 'cart'],
  ['parseHTMLString(getUserId())', 'UserId html', 'UserId'],
  ['a OR b NOT c*', 'OR "NOT c" ^a', 'NOT'],
])('%s is found by %s', (text, query, match) => {
  expect([finds(text, query), excerptFor(text, query).match]).toEqual([true, match]);
});

test.each([
  ['东京的库存', '库京'],
  ['red big box', '"red box"'],
  ['checkout', 'ch'],
  ['checkout', 'checkout missing'],
  ['anything', '*** ""'],
])('%s is not found by %s', (text, query) => expect(finds(text, query)).toBe(false));

test('any part of a text with no spaces finds it, and no query is an error', () => {
  const letters = fc.array(fc.constantFrom(...'東京都のカート在庫𠮷'), { minLength: 1, maxLength: 12 });
  const property = fc.property(letters, fc.nat(), fc.nat(), fc.string({ unit: 'binary' }), (all, a, b, noise) => {
    const start = a % all.length;
    const part = all.slice(start, start + 1 + (b % all.length)).join('');
    expect([finds(all.join(''), part), excerptFor(all.join(''), part).match]).toEqual([true, part]);
    expect(finds(`${noise} word`, `word ${noise}`.replaceAll('"', ''))).toBe(true);
  });
  fc.assert(property, { seed: 14, numRuns: 150 });
});

test('a beginning that very many words have finds them all, page by page', async () => {
  const { say, find } = openSearch();
  for (let count = 0; count < 210; count++) say(`r${count}`, `order${count}`);
  for (const start of ['ord', 'orde']) {
    const all = [];
    for (let page = 0; page < 8; page++) all.push(...(await find(start, OWNER, all.at(-1)?.id)));
    expect(texts(all)).toEqual(Array.from({ length: 210 }, (_, at) => `order${209 - at}`));
  }
});

test('a changed event is found as it is now, once, also though its transcript has it', async () => {
  const { say, find, append, id } = openSearch();
  say('r', 'first draft and half', false);
  expect([texts(await find('draft')), await find('half')]).toEqual([['first draft and'], []]);
  say('r', 'first version');
  append(randomUUID(), 'first version', { timestamp: new Date().toISOString() });
  expect([await find('draft'), await find('first')]).toMatchObject([[], [{ sessionId: id }]]);
});

test('only what a transcript has gained is read, also after a restart', async () => {
  const { find, append, restart } = openSearch();
  const id = randomUUID();
  const file = append(id, 'apples');
  const { size } = fs.statSync(file);
  append(id, 'pears', { end: '' });
  expect([texts(await find('apples')), await find('pears')]).toEqual([['apples'], []]);
  restart();
  vi.mocked(readStretch).mockClear();
  await find('apples');
  expect(readStretch).not.toHaveBeenCalled();
  fs.appendFileSync(file, '\r\nnot json\n');
  expect(texts(await find('pears'))).toEqual(['pears']);
  expect(vi.mocked(readStretch).mock.calls).toEqual([[file, size]]);

  fs.writeFileSync(file, '');
  append(id, 'plums');
  expect([await find('apples'), texts(await find('plums'))]).toEqual([[], ['plums']]);
  fs.rmSync(file);
  expect(await find('plums')).toEqual([]);
});

test('a role finds only what lies in its folders, and only an owner what began in the home folder', async () => {
  const { say, find, append, home, search } = openSearch();
  vi.stubEnv('CLAUDE_CONFIG_DIR', `${home}/.claude`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const [inShop, inOther, atHome] = [randomUUID(), randomUUID(), randomUUID()];
  say('r', 'plan of the session');
  append(inShop, 'plan in shop');
  append(inOther, 'plan in other', { cwd: `${home}/other` });
  append(atHome, 'plan at home', { cwd: home });
  const counts = [(await find('plan')).length, (await find('plan', ADMIN)).length];
  expect([counts, texts(await find('plan', BOUND))]).toEqual([[4, 3], ['plan in other']]);
  expect(() => search().read(BOUND, inShop)).toThrow('no such conversation');
  expect((await search().conversations(BOUND, 'plan')).conversations).toMatchObject([{ id: inOther }]);
});

test('the index is made again when it is damaged or the detector is switched on, and forgets a deleted session', async () => {
  const { say, find, restart, base, settings, records, id } = openSearch({ leak_detection: { enabled: false } });
  const secret = `ghp_${randomBytes(27).toString('base64url').replace(/[-_]/g, 'x')}`;
  say('r', `token ${secret}`);
  expect(await find(secret)).toHaveLength(1);
  settings.edit({ set: ['security', 'leak_detection', 'enabled'], value: true });
  expect([await find(secret), (await find('token')).length]).toEqual([[], 1]);
  const file = `${base.paths.stateDir}/search.db`;
  restart(() => fs.writeFileSync(file, 'damaged'.repeat(1000)));
  expect(await find('token')).toHaveLength(1);
  records.remove(id);
  expect(await find('token')).toEqual([]);
});

test('damage that a query meets is named as that of the index, and the next query is answered', async () => {
  const { say, find, restart, base } = openSearch();
  say('r', 'a word');
  expect(await find('word')).toHaveLength(1);
  const file = `${base.paths.stateDir}/search.db`;
  restart(() => {
    const index = new DatabaseSync(file);
    const { rootpage } = index.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'words_data'").get();
    index.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    index.close();
    const bytes = fs.readFileSync(file).fill(7, (rootpage - 1) * 4096, rootpage * 4096);
    removeDatabase(file);
    fs.writeFileSync(file, bytes);
  });
  await expect(find('word')).rejects.toThrow('The search index was damaged');
  await expect.poll(() => find('word')).toHaveLength(1);
});

test.each([3, MOST_DELETED + 1])(
  '%i expired events leave the index, and later ones and transcripts stay',
  async (count) => {
    const { say, find, append, db, settings, events, id } = openSearch();
    settings.edit({ set: ['history', 'retention_days'], value: 0 });
    db.run(
      `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
     INSERT INTO events SELECT n, ?, n, n, ? - n, n, ? FROM numbers`,
      ...[count, id, events.rev(), JSON.stringify({ type: 'reply', text: 'an old word', final: true })],
    );
    say('new', 'a new word');
    append(randomUUID(), 'a word from before');
    expect(await find('old')).not.toEqual([]);
    settings.edit({ set: ['history', 'retention_days'], value: 30 });
    await vi.waitFor(
      async () => expect(texts(await find('word'))).toEqual(['a new word', 'a word from before']),
      50_000,
    );
  },
);
