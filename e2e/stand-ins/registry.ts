import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';

const CLAUDE = '@anthropic-ai/claude-code';

/** An npm registry that knows only Claude Code's versions. */
export async function startRegistry(latest: string) {
  const tags = { latest, stable: latest };
  /** The packages asked for. */
  const asked: string[] = [];
  const server = http.createServer(({ url = '' }, response) => {
    const name = decodeURIComponent(url.slice(1));
    asked.push(name);
    const versions = Object.fromEntries(Object.values(tags).map((version) => [version, { name, version }]));
    response.writeHead(name === CLAUDE ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(name === CLAUDE ? { name, 'dist-tags': tags, versions } : { error: 'Not found' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    tags,
    asked,
    close: () => server.close().closeAllConnections(),
  };
}
