// `npm run dev` runs this again at each change. Sessions outlive the daemon, so they carry on.
await import('./set-up.mjs');
process.argv.splice(2, Infinity, 'start');
await import('../dist/cli/main.js');
