import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { REPOSITORY } from '../harness/machine.ts';
import type { World } from '../harness/world.ts';

const run = promisify(execFile);

/**
 * Versions of the built product, packed by npm to one path. To be quick they bundle no dependencies and find the
 * checkout's in a folder above; `npm run test:install` updates the full package.
 */
export function releases(world: World) {
  const manifest = JSON.parse(fs.readFileSync(path.join(REPOSITORY, 'package.json'), 'utf8'));
  const folder = path.join(world.root, 'release');
  const tarball = path.join(world.root, 'aipager.tgz');
  const prefix = path.join(world.root, 'prefix');
  const npm = (...args: string[]) => run('npm', ['--no-update-notifier', ...args], { cwd: folder, env: world.env });
  fs.symlinkSync(path.join(REPOSITORY, 'node_modules'), path.join(world.root, 'node_modules'));

  /** `prelude` is code that this version's `aipager start` runs first. */
  async function publish(version: string, prelude = ''): Promise<void> {
    for (const part of ['dist', 'scripts']) {
      fs.cpSync(path.join(REPOSITORY, part), path.join(folder, part), { recursive: true });
    }
    const scripts = { postinstall: manifest.scripts.postinstall };
    const lean = { ...manifest, version, scripts, dependencies: {}, devDependencies: {}, bundleDependencies: [] };
    fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify(lean));
    for (const name of fs.readdirSync(path.join(folder, 'dist/cli'))) {
      const file = path.join(folder, 'dist/cli', name);
      const code = fs.readFileSync(file, 'utf8').replaceAll(`\`${manifest.version}\``, `\`${version}\``);
      const first = name === 'main.js' ? `if (process.argv[2] === 'start') { ${prelude} }\n` : '';
      fs.writeFileSync(file, code.replace('\n', `\n${first}`));
    }
    const { stdout } = await npm('pack', '--silent');
    fs.renameSync(path.join(folder, stdout.trim()), tarball);
  }

  /** Installs globally, and makes the result the world's program. */
  async function installWith(...args: string[]): Promise<void> {
    await npm('install', '--global', '--no-audit', '--prefix', prefix, ...args);
    world.program = path.join(prefix, 'bin/aipager');
  }

  return {
    tarball,
    modules: path.join(prefix, 'lib/node_modules'),
    publish,
    /** Commits the last published version to a repository, and gives its URL. */
    commit(): string {
      for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Release']]) world.git('-C', folder, ...args);
      return `git+file://${folder}`;
    },
    installWith,
    /** Installs this version from its tarball. */
    async install(version: string): Promise<void> {
      await publish(version);
      await installWith(`--allow-scripts=${tarball}`, tarball);
    },
  };
}
