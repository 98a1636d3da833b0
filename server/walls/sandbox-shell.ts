import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Paths } from '../config/paths.ts';
import { writePrivate } from '../config/private-file.ts';
import { isLoopback, linesOf } from './registries.ts';
import { withoutLogins } from './secrets.ts';

/** Variables that move a tool's cache. The usual places are read-only in the sandbox, since unsandboxed programs trust them. */
const BUILD_CACHES = {
  GOCACHE: 'go-build',
  npm_config_cache: 'npm',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
};
/** These also hold what was downloaded before, so they move only where the registries can fill them again. */
const PACKAGE_STORES = {
  GOMODCACHE: 'go-mod',
  CARGO_HOME: 'cargo',
  YARN_GLOBAL_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
};

/**
 * The sandbox covers each missing dotfile and each denied file with /dev/null, and `git add -A` fails on a device.
 * git is told to ignore exactly those, beside what the user's own global list names.
 */
const IGNORE_PLACEHOLDERS = String.raw`
if [ -r /proc/self/mountinfo ] && aipager_list=$(mktemp "$aipager_cache/ignore/XXXXXX"); then
  {
    cat "$(git config --path core.excludesFile || echo "$aipager_ignore")"
    echo
    aipager_top=$aipager_top awk '$4 == "/null" {
      gsub(/\\040/, " ", $5); top = ENVIRON["aipager_top"]
      if (index($5, top "/") == 1) { name = substr($5, length(top) + 1); gsub(/[][*?]/, "\\\\&", name); print name }
    }' /proc/self/mountinfo
  } >"$aipager_list" 2>/dev/null
  aipager_kept=$aipager_cache/ignore/$(cksum <"$aipager_list" | tr ' ' -)
  mv -f "$aipager_list" "$aipager_kept"
  export GIT_CONFIG_PARAMETERS="$GIT_CONFIG_PARAMETERS 'core.excludesFile=$aipager_kept'"
fi`;

/** Programs do not use a proxy for loopback, so an allowed local port is relayed into the sandbox's own network. */
function relay(host: string): string {
  const port = Number(host.slice(host.lastIndexOf(':') + 1));
  const listening = `:${port.toString(16).toUpperCase().padStart(4, '0')} 00000000:0000 0A`;
  return `if [ -r /proc/net/tcp ]; then (
  login=\${HTTP_PROXY#*//} proxy=\${HTTP_PROXY##*:}
  socat TCP-LISTEN:${port},bind=127.0.0.1,fork "PROXY:127.0.0.1:${host},proxyport=$proxy,proxyauth=\${login%@*}" &
  until grep -q '${listening}' /proc/net/tcp || ! kill -0 $!; do sleep 0.005; done
) </dev/null >/dev/null 2>&1; fi`;
}

const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);
const quote = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** One project's folder for the sandbox. Its commands may read it, and write its `cache`. */
export const sandboxFolder = (paths: Paths, workspace: string): string =>
  path.join(paths.attachmentsDir, '../sandbox', digest(workspace));

type Needs = {
  paths: Paths;
  workspace: string;
  repository: string;
  hosts: string[];
  registries: boolean;
  env: NodeJS.ProcessEnv;
};

/**
 * Writes the file that Claude Code's shell reads before each command, and returns its path. It acts only inside the
 * sandbox, so that MCP servers and approved escapes never run code from a cache that sandboxed commands can write.
 */
export function writeShellSetUp({ paths, workspace, repository, hosts, registries, env }: Needs): string {
  const folder = sandboxFolder(paths, workspace);
  const cache = path.join(folder, 'cache');
  const npmrc = path.join(folder, 'npmrc');
  fs.mkdirSync(cache, { recursive: true, mode: 0o700 });
  // The sandbox hides ~/.npmrc for its tokens, but npm still needs the registry and settings such as ignore-scripts.
  writePrivate(npmrc, `${withoutLogins(linesOf(env.NPM_CONFIG_USERCONFIG ?? `${paths.home}/.npmrc`)).join('\n')}\n`);
  const moved = Object.entries({ ...BUILD_CACHES, ...(registries && PACKAGE_STORES) });
  const cargo = `${env.CARGO_HOME ?? `${paths.home}/.cargo`}/config.toml`;
  const lines = [
    env.CLAUDE_ENV_FILE ? `if [ -r ${quote(env.CLAUDE_ENV_FILE)} ]; then . ${quote(env.CLAUDE_ENV_FILE)}; fi` : '',
    'if [ -n "$SANDBOX_RUNTIME" ]; then',
    `aipager_cache=${quote(cache)} aipager_top=${quote(repository)}`,
    `aipager_ignore=${quote(`${env.XDG_CONFIG_HOME || `${paths.home}/.config`}/git/ignore`)}`,
    '[ -d "$aipager_cache/ignore" ] || mkdir -p "$aipager_cache/ignore" "$aipager_cache/cargo"',
    fs.existsSync(cargo) ? `ln -sf ${quote(cargo)} "$aipager_cache/cargo/config.toml"` : '',
    'unset NPM_CONFIG_CACHE npm_config_userconfig',
    `export NPM_CONFIG_USERCONFIG=${quote(npmrc)} ${moved.map(([name, place]) => `${name}="$aipager_cache/${place}"`).join(' ')}`,
    // The sandbox has a network of its own, so even a registry on the local network is reached only through its proxy.
    'export NO_PROXY=localhost,127.0.0.1,::1 no_proxy=localhost,127.0.0.1,::1',
    ...hosts.filter((host) => isLoopback(host) && /:\d+$/.test(host)).map(relay),
    IGNORE_PLACEHOLDERS,
    'fi',
  ];
  const script = `${lines.filter(Boolean).join('\n')}\n`;
  const file = path.join(folder, `${digest(script)}.sh`);
  writePrivate(file, script);
  return file;
}
