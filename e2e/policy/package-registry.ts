import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';

/** An npm registry on loopback with one package, `pad`, which is packed in `folder`. */
export async function startPackageRegistry(folder: string) {
  const manifest = { name: 'pad', version: '1.0.0' };
  fs.mkdirSync(`${folder}/package`, { recursive: true });
  fs.writeFileSync(`${folder}/package/package.json`, JSON.stringify(manifest));
  fs.writeFileSync(`${folder}/package/index.js`, "module.exports = (text) => String(text).padStart(3, '0');\n");
  const tarball = execFileSync('tar', ['cz', 'package'], { cwd: folder });
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  const server = http.createServer((request, response) => {
    if (request.url === '/pad.tgz') return response.end(tarball);
    if (request.url !== '/pad') return response.writeHead(404).end('{}');
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `${url}pad.tgz`, integrity } } };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ name: 'pad', 'dist-tags': { latest: '1.0.0' }, versions }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}/`;
  return { url, port, close: () => server.close().closeAllConnections() };
}
