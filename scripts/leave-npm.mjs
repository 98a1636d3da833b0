// Takes back what `npm start` adds to the environment, which every session would inherit. Above all, the Claude Code
// that the tests pin would come before the user's own on the PATH.
const ADDED =
  /^(INIT_CWD$|npm_(?!config_)|npm_config_(prefix|global_prefix|local_prefix|user_agent|omit_lockfile_registry_resolved)$)/;

for (const name of Object.keys(process.env)) if (ADDED.test(name)) delete process.env[name];

// The last folder that npm puts in front is the one with its node-gyp.
const folders = (process.env.PATH ?? '').split(':');
process.env.PATH = folders.slice(folders.findIndex((folder) => folder.endsWith('/node-gyp-bin')) + 1).join(':');
