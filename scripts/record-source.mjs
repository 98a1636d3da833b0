// npm keeps no record of where a global package came from, and tells only this script. `aipager update` reads it.
import fs from 'node:fs';

const source = process.env.npm_package_resolved ?? '';
if (/^(file:|git\+|git:|https?:)/.test(source)) {
  // npm has replaced the branch with a commit, which would never move on.
  const followed = source.startsWith('git') ? source.replace(/#[0-9a-f]+$/, '') : source;
  const commit = source.slice(followed.length + 1) || null;
  fs.writeFileSync('installed-from.json', JSON.stringify({ source: followed, commit }));
}
