import { createHash, generateKeyPairSync } from 'node:crypto';

const DIGITS = '0123456789';
const UPPER = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
const HEX = `${DIGITS}abcdef`;
const BASE62 = DIGITS + UPPER + UPPER.toLowerCase();
const URL_SAFE = `${BASE62}-_`;
const BASE64 = `${BASE62}+/`;

/** Random-looking text that the seed repeats. */
export function seededText(seed) {
  let calls = 0;
  return (length, alphabet = BASE62) =>
    Array.from(
      createHash('shake256', { outputLength: length }).update(`${seed} ${calls++}`).digest(),
      (byte) => alphabet[byte % alphabet.length],
    ).join('');
}

/** One credential of each family, shaped like the real ones. `text` holds `secret`, which must not get out. */
export function makeCredentials(seed = 1) {
  const r = seededText(seed);
  const bare = (prefix, secret, suffix = '') => ({ text: prefix + secret + suffix, secret });
  const jwtPart = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const families = {
    '1Password': bare('ops_eyJ', r(90)),
    age: bare('AGE-SECRET-KEY-1', r(58, UPPER + DIGITS)),
    Anthropic: bare('sk-ant-api03-', r(93, URL_SAFE), 'AA'),
    Atlassian: bare('ATATT3xFfGF0', r(80, URL_SAFE)),
    'AWS key id': bare('AKIA', r(16, `${UPPER}234567`)),
    'AWS secret key': bare('aws_secret_access_key=', r(40, BASE64)),
    'Azure storage': bare('AccountKey=', r(86, BASE64), '=='),
    'Basic header': bare('Authorization: Basic ', Buffer.from(`deploy:${r(20)}`).toString('base64')),
    'Bearer header': bare('Authorization: Bearer ', r(40, HEX)),
    'Database address': bare('postgres://shop:', r(20), '@db.internal:5432/shop'),
    Databricks: bare('dapi', r(32, HEX)),
    DigitalOcean: bare('dop_v1_', r(64, HEX)),
    'Discord webhook': bare(`https://discord.com/api/webhooks/${r(18, DIGITS)}/`, r(68, URL_SAFE)),
    Docker: bare('dckr_pat_', r(27, URL_SAFE)),
    Doppler: bare('dp.pt.', r(43)),
    Figma: bare('figd_', r(40, URL_SAFE)),
    'Fly.io': bare('fm2_', r(100, BASE64)),
    GitHub: bare('ghp_', r(36)),
    'GitHub fine-grained': bare('github_pat_', `${r(22)}_${r(59)}`),
    GitLab: bare('glpat-', r(20, URL_SAFE)),
    'Google API': bare('AIza', r(35, URL_SAFE)),
    'Google OAuth': bare('GOCSPX-', r(28, URL_SAFE)),
    Grafana: bare('glsa_', `${r(32)}_${r(8, HEX)}`),
    Groq: bare('gsk_', r(52)),
    'Hugging Face': bare('hf_', r(34, UPPER + UPPER.toLowerCase())),
    JWT: bare(`${jwtPart({ alg: 'HS256' })}.${jwtPart({ sub: r(8) })}.`, r(43, URL_SAFE)),
    Linear: bare('lin_api_', r(40)),
    Mailchimp: bare('', r(32, HEX), '-us12'),
    Mailgun: bare('key-', r(32, HEX)),
    Netlify: bare('nfp_', r(36)),
    'New Relic': bare('NRAK-', r(27, UPPER + DIGITS)),
    Notion: bare('ntn_', r(46)),
    npm: bare('npm_', r(36)),
    OpenAI: bare('sk-proj-', r(100, URL_SAFE)),
    'OpenAI, older': bare('sk-', r(48)),
    OpenRouter: bare('sk-or-v1-', r(64, HEX)),
    Password: bare('DB_PASSWORD=', r(16)),
    Perplexity: bare('pplx-', r(48)),
    PlanetScale: bare('pscale_tkn_', r(43, URL_SAFE)),
    Postman: bare('PMAK-', `${r(24, HEX)}-${r(34, HEX)}`),
    Pulumi: bare('pul-', r(40, HEX)),
    PyPI: bare('pypi-AgEIcHlwaS5vcmc', r(70, URL_SAFE)),
    Replicate: bare('r8_', r(37)),
    RubyGems: bare('rubygems_', r(48, HEX)),
    SendGrid: bare(`SG.${r(22, URL_SAFE)}.`, r(43, URL_SAFE)),
    Sentry: bare('sntryu_', r(64, HEX)),
    Shopify: bare('shpat_', r(32, HEX)),
    Slack: bare(`xoxb-${r(12, DIGITS)}-${r(13, DIGITS)}-`, r(24)),
    'Slack webhook': bare(`https://hooks.slack.com/services/T${r(8, UPPER)}/B${r(10, UPPER)}/`, r(24)),
    Square: bare('sq0atp-', r(22, URL_SAFE)),
    Stripe: bare('sk_live_', r(24)),
    Supabase: bare('sbp_', r(40, HEX)),
    Tailscale: bare(`tskey-auth-${r(12)}-`, r(32)),
    Telegram: bare(`${r(10, DIGITS)}:AA`, r(33, URL_SAFE)),
    Twilio: bare('SK', r(32, HEX)),
    Vault: bare('hvs.', r(90, URL_SAFE)),
    Vercel: bare('vcp_', r(56)),
    xAI: bare('xai-', r(80)),
  };
  return Object.entries(families).map(([family, credential]) => ({ family, ...credential }));
}

/** A real key, made afresh. `secrets` are the lines of its body. */
export function makePrivateKey(type = 'ed25519', options = {}, encoding = {}) {
  const text = generateKeyPairSync(type, options).privateKey.export({ type: 'pkcs8', format: 'pem', ...encoding });
  return { text, secrets: text.split('\n').filter((line) => /^[\w+/=]+$/.test(line)) };
}

/** The first piece of a secret, ten characters long, that the text still holds. */
export function leakedPiece(text, secret) {
  return Array.from({ length: Math.max(1, secret.length - 9) }, (_, at) => secret.slice(at, at + 10)).find((piece) =>
    text.includes(piece),
  );
}
