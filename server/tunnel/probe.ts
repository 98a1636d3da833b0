import { execFile } from 'node:child_process';

/** Why aipager does not answer at this address, or null when it does. */
export function probe(url: string, env: NodeJS.ProcessEnv, signal?: AbortSignal): Promise<string | null> {
  const args = ['-q', '-fsS', '--globoff', '--max-time', '10', `${url}/healthz`];
  return new Promise((resolve) => {
    execFile('curl', args, { env, signal }, (error, body, errors) => {
      if (error) resolve(errors.trim().split('\n')[0] || error.message);
      else resolve(body === '{"ok":true}' ? null : 'something other than aipager answers there');
    });
  });
}
