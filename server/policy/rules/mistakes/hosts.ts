import { unquoted } from './mistake.ts';

/** A name, with wildcards or not, or an IPv6 address in its brackets. */
const HOST = /^(?:(?!\.)[\p{L}\p{M}\p{N}.*_-]+|\[[\da-f:.]+\])$/iu;
const LABEL = /^(?:domain|host|site|url)s?\s*[:=]\s*/i;

const bare = (text: string): string => unquoted(unquoted(text).replace(LABEL, ''));

const hostOf = (address: string): string =>
  bare(address)
    .replace(/^[\w*]+:\/\/(?:[^/@]*@)?/, '')
    .replace(/[/?#].*/s, '')
    .replace(/:(?:\d+|\*)$/, '');

/** The hosts in an address or a list. Elsewhere `.example.com` stands for that host and all below it. */
export function hostsIn(typed: string): string[] {
  const hosts = bare(typed)
    .replace(/^\{(.*)\}$/s, '$1')
    .split(/\s*[,;|]\s*|(?<![:=])\s+/)
    .map(hostOf)
    .flatMap((host) => (host.startsWith('.') ? [host.slice(1), `*${host}`] : host));
  return hosts.length === 1 || hosts.every((host) => /\.|^localhost$/.test(host)) ? hosts : [];
}

/** What keeps the pattern of a WebFetch rule from matching the host that it seems to name. */
export function whyNoHost(domain: string): string | null {
  if (HOST.test(domain)) return null;
  if (/[,;|]/.test(domain)) return 'It is read as one host. Give each a rule of its own.';
  if (domain.startsWith('.')) return 'A leading dot matches nothing. For subdomains, write *.example.com.';
  return 'With a scheme, port, path, quote or space it matches nothing. Give the host alone.';
}
