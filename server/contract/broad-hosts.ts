/** Under each of these, anyone can get a name of their own. */
const SHARED =
  `amplifyapp.com appspot.com azureedge.net azurestaticapps.net azurewebsites.net blob.core.windows.net blogspot.com
  cloudapp.azure.com cloudfront.net cloudfunctions.net deno.dev digitaloceanspaces.com duckdns.org firebaseapp.com
  firebaseio.com fly.dev github.dev github.io githubusercontent.com gitlab.io glitch.me googleusercontent.com herokuapp.com
  hf.space loca.lt netlify.app ngrok-free.app ngrok-free.dev ngrok.app ngrok.dev ngrok.io nip.io on.aws onrender.com
  pages.dev r2.cloudflarestorage.com r2.dev repl.co replit.app replit.dev run.app sslip.io storage.googleapis.com
  supabase.co surge.sh trycloudflare.com ts.net up.railway.app vercel.app web.app web.core.windows.net
  workers.dev`.split(/\s+/);

/** Amazon's services and regions, under which a customer's own name comes first, as in `shop.s3.us-east-1.amazonaws.com`. */
const AMAZON =
  /^(?:(?:s3[\w-]*|execute-api|elb|compute(?:-1)?|dualstack|[a-z]{2}(?:-[a-z]+)+-\d)\.)*amazonaws\.com(?:\.cn)?$/;

/** A wildcard reaches any depth, so `*.windows.net` covers all of `*.blob.core.windows.net`. */
const coversShared = (ending: string): boolean =>
  AMAZON.test(ending) || SHARED.some((shared) => `.${shared}`.endsWith(`.${ending}`));

/** `com`, and a country's own, such as `co.uk` or `com.au`. */
const PUBLIC_ENDING = /^(?:[a-z\d-]+|(?:ac|co|com|edu|gen|go|gob|gov|ltd|me|ne|net|nom|or|org|plc)\.[a-z]{2})$/;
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
  const isOpen = ending === '' || coversShared(ending) || (PUBLIC_ENDING.test(ending) && !PRIVATE_ENDING.test(ending));
  return isOpen ? `${host} also covers sites that anyone can set up, so data could be sent to a stranger.` : null;
}

/** The same for an allow rule, such as `WebFetch(domain:*.com)`. */
export const whyRuleIsBroad = (rule: string): string | null =>
  whyHostIsBroad(/^WebFetch\(domain:(.*)\)$/.exec(rule.trim())?.[1] ?? '');
