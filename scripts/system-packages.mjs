// Gets the programs that the tests need and this machine lacks, or names the one command that does.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { chromium } from '@playwright/test';
import { installToolchains } from './toolchains.mjs';

/** Each program, and its package on Debian and Ubuntu. */
const PROGRAMS = {
  git: 'git',
  curl: 'curl',
  openssl: 'openssl',
  ps: 'procps',
  cc: 'gcc',
  zsh: 'zsh',
  fish: 'fish',
  ...(process.platform === 'linux' && {
    bwrap: 'bubblewrap',
    socat: 'socat',
    'systemd-analyze': 'systemd',
    ip: 'iproute2',
    '/usr/sbin/sshd': 'openssh-server',
  }),
};

/** @type {(command: string, stdio?: 'ignore' | 'inherit') => boolean} */
const succeeds = (command, stdio = 'ignore') => spawnSync(command, { shell: true, stdio }).status === 0;
/** @type {(program: string) => boolean} */
const has = (program) => succeeds(`command -v ${program}`);
const hasBrowser = () => has('chromium') || has('chromium-browser') || fs.existsSync(chromium.executablePath());

// Ubuntu's own Chromium is a snap, which cannot read the tests' temporary folders.
const isDebian = succeeds('grep -qx ID=debian /etc/os-release');
// Debian and Ubuntu ship Python without the part that makes a virtual environment. The tests have no version manager's.
const hasVenv = succeeds('PATH=/usr/local/bin:/usr/bin python3 -c "import ensurepip"');
const missing = [
  ...(hasVenv ? [] : [has('apt-get') ? 'python3-venv' : 'python3']),
  ...Object.entries(PROGRAMS).flatMap(([program, name]) => (has(program) ? [] : [name])),
  ...(isDebian && !hasBrowser() ? ['chromium', 'fonts-noto-color-emoji'] : []),
  ...(isDebian && !has('chromium-headless-shell') ? ['chromium-headless-shell'] : []),
].join(' ');

/** @type {(command: string) => never} */
function giveUp(command) {
  console.error(
    `The tests need programs that could not be installed. Run this, and then the tests again:\n  ${command}`,
  );
  process.exit(1);
}

/** @type {(packages: string, aptFlags?: string) => void} */
function install(packages, aptFlags = '') {
  const managers = {
    'apt-get': `apt-get install ${aptFlags}-y`,
    dnf: 'dnf install -y',
    pacman: 'pacman -S --noconfirm',
  };
  const manager = Object.entries(managers).find(([name]) => has(name));
  if (!manager) giveUp(`brew install ${packages}`);
  const command = `${manager[0] === 'apt-get' ? 'apt-get update -qq && ' : ''}${manager[1]} ${packages}`;
  const asRoot = `${process.getuid?.() === 0 ? '' : 'sudo -n '}env DEBIAN_FRONTEND=noninteractive sh -c '${command}'`;
  if (!succeeds(asRoot, 'inherit')) giveUp(`sudo sh -c '${command}'`);
}

if (missing) install(missing);
if (process.platform === 'linux' && !(has('WebKitWebDriver') && has('Xvfb'))) {
  // The recommended packages are video codecs and a desktop portal.
  install('webkit2gtk-driver xvfb', '--no-install-recommends ');
}
if (!hasBrowser() && !succeeds('npx playwright install chromium', 'inherit')) {
  giveUp('npx playwright install --with-deps chromium');
}
const unmet = installToolchains();
for (const advice of unmet) console.error(advice);
if (unmet.length > 0) process.exit(1);
