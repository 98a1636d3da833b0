/** Orders versions by their numbers; a pre-release comes before its release. */
export function compareVersions(a: string, b: string): number {
  const [[coreA, preA], [coreB, preB]] = [parts(a), parts(b)];
  const order = (x: string, y: string): number => x.localeCompare(y, 'en', { numeric: true });
  return order(coreA, coreB) || Number(!preA) - Number(!preB) || order(preA, preB);
}

function parts(version: string): [core: string, preRelease: string] {
  const [core = '', ...rest] = version.replace(/\+.*/, '').split('-');
  return [core, rest.join('-')];
}
