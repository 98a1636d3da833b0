import { once } from 'node:events';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Certificate } from './tls-proxy.ts';

const PAGE = `<!doctype html><title>Chat</title><iframe width="390" height="760"></iframe><script>
  window.heard = [];
  addEventListener('message', ({ data }) => heard.push(JSON.parse(data).eventType));
  document.querySelector('iframe').src = decodeURIComponent(location.hash.slice(1));
</script>`;

/** A page that frames a Mini App and listens to it, as Telegram Web does. It is served under any hostname. */
export async function startTelegramWeb(certificate: Certificate) {
  const server = https.createServer(certificate, (_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    /** With this flag, Chromium resolves every hostname to the stand-in. */
    browserFlag: `--host-resolver-rules=MAP * 127.0.0.1:${(server.address() as AddressInfo).port}, EXCLUDE 127.0.0.1`,
    framing: (host: string, appUrl: string) => `https://${host}/#${encodeURIComponent(appUrl)}`,
    close: () => server.close().closeAllConnections(),
  };
}
