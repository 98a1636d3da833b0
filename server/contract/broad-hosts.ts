/** Under each of these, anyone can get a name of their own. */
const SHARED =
  `amazonaws.com s3.amazonaws.com appspot.com azurewebsites.net blob.core.windows.net blogspot.com cloudfront.net
  cloudfunctions.net deno.dev duckdns.org firebaseapp.com fly.dev github.io githubusercontent.com gitlab.io glitch.me
  googleapis.com herokuapp.com netlify.app ngrok-free.app ngrok.app ngrok.io nip.io onrender.com pages.dev r2.dev repl.co
  run.app sslip.io surge.sh trycloudflare.com ts.net vercel.app web.app workers.dev`.split(/\s+/);

/** `com`, and a country's own, such as `co.uk` or `com.au`. */
const PUBLIC_ENDING = /^(?:[a-z\d-]+|(?:ac|co|com|edu|gen|go|gob|gov|ne|net|nom|or|org)\.[a-z]{2})$/;
/** These endings cannot be registered. */
const PRIVATE_ENDING = /^(?:localhost|local|internal|test|lan|corp|home|invalid|example)$/;

/** A warning for a host pattern that also covers hosts which a stranger can set up; otherwise null. */
export function whyHostIsBroad(pattern: string): string | null {
  const host = pattern
    .trim()
    .toLowerCase()
    .replace(/\.*(?::\d+)?$/, '');
  if (!host.includes('*')) return null;
  const ending = host.replace(/^.*\*[^.]*\.?/, '');
  const isOpen =
    ending === '' || SHARED.includes(ending) || (PUBLIC_ENDING.test(ending) && !PRIVATE_ENDING.test(ending));
  return isOpen ? `${host} also covers sites that anyone can set up, so data could be sent to a stranger.` : null;
}

/** The same for an allow rule, such as `WebFetch(domain:*.com)`. */
export const whyRuleIsBroad = (rule: string): string | null =>
  whyHostIsBroad(/^WebFetch\(domain:(.*)\)$/.exec(rule.trim())?.[1] ?? '');
