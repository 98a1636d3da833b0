import { expect, test } from 'vitest';
import { expandHome, findPaths, isWithin } from './paths.ts';

test('files follow XDG, or all lie under AIPAGER_HOME', () => {
  expect(findPaths({ HOME: '/home/dev', XDG_STATE_HOME: '/state', XDG_CONFIG_HOME: '' })).toMatchObject({
    configFile: '/home/dev/.config/aipager/config.yaml',
    stateDir: '/state/aipager',
  });
  expect(findPaths({ HOME: '/home/dev', AIPAGER_HOME: '/pager' }).protectedDirs).toEqual(['/pager', '/pager/run']);
});

test('a long home still gets short, protected socket paths of its own', () => {
  const [one, two] = ['a', 'b'].map((name) => findPaths({ HOME: `/home/${'é'.repeat(80)}/${name}` }));
  expect(Buffer.byteLength(one.controlSocket)).toBeLessThan(100);
  expect(one.protectedDirs).toContain(one.runDir);
  expect(one.runDir).not.toBe(two.runDir);
});

test('folders are compared by whole components', () => {
  expect(['/a/shop', '/a/shop/src', '/a/shop-2', '/a'].filter((file) => isWithin(file, '/a/shop'))).toEqual([
    '/a/shop',
    '/a/shop/src',
  ]);
  expect(isWithin('/a', '/')).toBe(true);
});

test("only the user's own home is expanded", () => {
  expect(['~', '~/a', '~other/a', '/a/~'].map((file) => expandHome(file, '/h'))).toEqual([
    '/h',
    '/h/a',
    '~other/a',
    '/a/~',
  ]);
});
