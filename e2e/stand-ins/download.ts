import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';

export const sha256 = (content: string | Buffer): string => createHash('sha256').update(content).digest('hex');

/** As the macOS releases are packed: one file, `cloudflared`. */
export function archiveOf(program: string): Buffer {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'aipager-archive-'));
  fs.writeFileSync(path.join(folder, 'cloudflared'), program, { mode: 0o755 });
  const archive = execFileSync('tar', ['-czf', '-', '-C', folder, 'cloudflared']);
  fs.rmSync(folder, { recursive: true });
  return archive;
}

export type Download = {
  url: string;
  content: Buffer;
  /** Drops the connection halfway through the file. */
  cut: boolean;
  /** The assets asked for. */
  requests: string[];
  close(): void;
};

/** GitHub's release downloads: `/<version>/<asset>` redirects to the file. */
export async function startDownload(content: Buffer): Promise<Download> {
  const server = http.createServer(({ url = '' }, response) => {
    if (/^\/[\w.]+\/cloudflared-(linux-(amd|arm)64|darwin-(amd|arm)64\.tgz)$/.test(url)) {
      download.requests.push(url);
      response.writeHead(302, { location: '/objects/file' }).end();
    } else if (url === '/objects/file') {
      response.writeHead(200, { 'content-length': download.content.length });
      if (download.cut)
        response.write(download.content.subarray(0, download.content.length / 2), () => response.destroy());
      else response.end(download.content);
    } else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const download: Download = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    content,
    cut: false,
    requests: [],
    close: () => server.close().closeAllConnections(),
  };
  return download;
}
