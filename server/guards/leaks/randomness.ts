/** For each letter, those that often follow it: 250 pairs that make up 97% of the words in software documentation. */
const FOLLOWERS =
  'a:bcdgilmnprstuvy b:aeijloru c:acehiklorstu d:adeilorsu e:abcdefgilmnopqrstvwxy f:aefioruy g:ehilnrsu h:aeiortu ' +
  'i:abcdefglmnoprstvz j:es k:ei l:abdeilostuy m:abegilmopsu n:acdegiklnopstuy o:bcdfgilmnoprstuvw p:aeilmoprstu q:u ' +
  'r:acdefgiklmnorstuvy s:acehiopstuy t:acehiloprstuy u:abcefgilmnprst v:aeio w:aehinor x:apt y:nops z:e';

const pairIndex = (first: number, second: number): number => (first << 7) | second;

/** ASCII pairs that people write: those of words in any case style, digits, repeats and alphabetical runs. */
const NATURAL = new Uint8Array(128 * 128);
for (const [letter = '', followers = ''] of FOLLOWERS.split(' ').map((entry) => entry.split(':'))) {
  for (const next of followers) {
    for (const pair of [letter + next, letter.toUpperCase() + next, (letter + next).toUpperCase()]) {
      NATURAL[pairIndex(pair.charCodeAt(0), pair.charCodeAt(1))] = 1;
    }
  }
}
for (let first = 48; first < 123; first++) {
  NATURAL[pairIndex(first, first)] = 1;
  NATURAL[pairIndex(first, first + 1)] = 1;
  for (let digit = 48; first < 58 && digit < 58; digit++) NATURAL[pairIndex(first, digit)] = 1;
}

const isAlphanumeric = (code: number): boolean =>
  (code >= 48 && code <= 57) || (code >= 65 && code <= 90) || (code >= 97 && code <= 122);

/**
 * The share of neighbouring letters and digits that people would not write: about 0.7 for a random token and under
 * 0.35 for names. Shannon entropy alone cannot tell a token from a long identifier at these lengths.
 */
export function randomness(token: string): number {
  let pairs = 0;
  let odd = 0;
  for (let index = 1; index < token.length; index++) {
    const first = token.charCodeAt(index - 1);
    const second = token.charCodeAt(index);
    if (!isAlphanumeric(first) || !isAlphanumeric(second)) continue;
    pairs++;
    if (!NATURAL[pairIndex(first, second)]) odd++;
  }
  return pairs === 0 ? 0 : odd / pairs;
}

/** Shannon entropy, in bits a character. Takes ASCII. */
export function entropy(token: string): number {
  const counts = new Uint32Array(128);
  for (let index = 0; index < token.length; index++) {
    const code = token.charCodeAt(index);
    counts[code] = (counts[code] ?? 0) + 1;
  }
  return counts.reduce(
    (bits, count) => (count ? bits - (count / token.length) * Math.log2(count / token.length) : bits),
    0,
  );
}

/** Whether a run of base64 characters has a slash and a plain word for a component, which random text seldom has. */
export function isPath(run: string): boolean {
  return run.length <= 1024 && /(?:^|\/)[a-z][a-z_-]{2,40}\/|\/[a-z][a-z_-]{3,40}$|^\/[A-Z][a-z]{3,20}\//.test(run);
}
