import path from 'node:path';
import { expandHome, realPath } from '../config/paths.ts';
import type { Config } from '../config/schema.ts';
import type { Decision } from '../contract/decision.ts';
import type { Grant } from '../contract/grants.ts';
import type { Policy } from '../policy/context.ts';
import { areaOf, isDenied } from '../policy/path-zones.ts';
import { type FileSystem, locate, type PathUse, ROOT, within } from '../policy/paths.ts';
import { type PolicyInputs, preparePolicy } from '../policy/prepare.ts';
import { disk, repositoryRoot } from './disk.ts';

/** `whyNot` says why a folder's grant is left out. */
export type GrantsInForce = { hosts: string[]; whyNot(grant: FolderGrant): string | null };

type FolderGrant = Extract<Grant, { folder: string }>;

/** The grants in config.yaml, in its order, each with its project's real path. */
export function storedGrants(
  { autonomy }: Pick<Config, 'autonomy'>,
  home: string,
): { project: string; grant: Grant }[] {
  return autonomy.grants.map(({ project, ...grant }) => ({ project: realPath(expandHome(project, home)), grant }));
}

/** Why a folder cannot be granted, or null. */
export function whyNotGrantable(grant: FolderGrant, { home, zones }: Policy, fs: FileSystem = disk): string | null {
  const { folder, write } = grant;
  const located = locate(path.resolve(expandHome(folder, home)), ROOT, fs);
  const { real, found } = located;
  // Otherwise whoever can write the folder above could point the grant anywhere.
  if (located.path !== real) return `${folder} leads through a link, to ${real}.`;
  if (within(realPath(home), realPath(real))) return 'The home folder, and what is above it, cannot be allowed.';
  if (isDenied(areaOf(located, write, zones))) return `${folder} is a forbidden path.`;
  if (found === 'file') return `${folder} is not a folder.`;
  if (!write) return null;
  // The sandbox can close only what exists, so a forbidden path below could be created.
  const below = zones.areas.find((area) => isDenied(area) && within(area.path, real));
  if (below) return `${folder} holds the forbidden ${below.path}, so it cannot be written. Choose a folder inside it.`;
  return /[*?[\]]/.test(real) ? `The sandbox would read ${folder} as a pattern, so it cannot be written.` : null;
}

/** The grant that would let a call use a path outside the workspace: its repository, or else its folder. */
export function grantFor(
  { real, found, access }: Pick<PathUse, 'real' | 'found' | 'access'>,
  policy: Policy,
): Decision['liftedBy'] {
  const write = access === 'write';
  const nearest = found === 'folder' ? real : path.dirname(real);
  return [repositoryRoot(nearest), nearest]
    .map((folder) => ({ folder, write }))
    .find((grant) => (write || disk.entry(grant.folder)) && whyNotGrantable(grant, policy) === null);
}

/** Prepares a policy with its project's grants and a session's own. Each is checked again, since paths and settings move. */
export function prepareWithGrants(own: Grant[], inputs: PolicyInputs): { policy: Policy; granted: GrantsInForce } {
  const { config, home, project, fs } = inputs;
  const ofProject = storedGrants(config, home).flatMap((stored) => (stored.project === project ? stored.grant : []));
  const grants = [...ofProject, ...own];
  const hosts = grants.flatMap((grant) => ('host' in grant ? grant.host : []));
  const plain = preparePolicy(inputs);
  const granted: GrantsInForce = { hosts, whyNot: (grant) => whyNotGrantable(grant, plain) };
  const folders = grants.flatMap((grant) => ('folder' in grant && !whyNotGrantable(grant, plain, fs) ? grant : []));
  if (folders.length === 0) return { policy: plain, granted };
  const autonomy = {
    ...config.autonomy,
    // The writable ones too, since this is what closes the logins of tools inside them.
    readable_roots: [...config.autonomy.readable_roots, ...folders.map(({ folder }) => folder)],
    allowed_roots: [...config.autonomy.allowed_roots, ...folders.flatMap(({ folder, write }) => (write ? folder : []))],
  };
  return { policy: preparePolicy({ ...inputs, config: { ...config, autonomy } }), granted };
}
