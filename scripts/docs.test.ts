import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { Config } from '../server/config/schema.ts';
import { routes } from '../server/contract/routes.ts';

const ROOT = path.join(import.meta.dirname, '..');
const read = (file: string) => fs.readFileSync(path.join(ROOT, file), 'utf8');

function settingRows(schema, defaults, prefix = ''): string[] {
  return Object.entries(schema.properties).flatMap(([name, field]) => {
    if (field.properties) return settingRows(field, defaults[name], `${prefix}${name}.`);
    const value = defaults[name] === undefined ? '' : `\`${JSON.stringify(defaults[name]).replaceAll('"', '')}\``;
    const choices = field.enum ? ` One of ${field.enum.map((one) => `\`${one}\``).join(', ')}.` : '';
    return `| \`${prefix}${name}\` | ${value} | ${field.description}${choices} |`;
  });
}

test('the settings reference says what the schema says', () => {
  const rows = settingRows(z.toJSONSchema(Config, { unrepresentable: 'any' }), Config.parse({}));
  expect(rows.length).toBeGreaterThan(50);
  expect(read('docs/reference.md')).toContain(rows.join('\n'));
});

test('every command and every route is in the reference', () => {
  const commands = fs
    .readdirSync(path.join(ROOT, 'cli/commands'))
    .flatMap((file) => /^(\w+)\.ts$/.exec(file)?.[1] ?? []);
  expect(commands.filter((name) => !new RegExp(`^\\| \`${name}\\b`, 'm').test(read('docs/reference.md')))).toEqual([]);
  expect(Object.keys(routes).filter((key) => !read('docs/api.md').includes(`\`${key}\``))).toEqual([]);
});

test('every link and picture in the docs leads somewhere', () => {
  const pages = [
    'README.md',
    ...fs.readdirSync(path.join(ROOT, 'docs')).flatMap((file) => (file.endsWith('.md') ? `docs/${file}` : [])),
  ];
  const anchors = (page: string) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? path.join(path.dirname(page), file) : page;
      const leads = fs.existsSync(path.join(ROOT, target)) && (!anchor || anchors(target).includes(anchor));
      return leads ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
