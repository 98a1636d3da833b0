// Loaded into a daemon. Notes each time that its thread was kept from other work, as a line of `[when, milliseconds]`.
const fs = require('node:fs');

const SCHEDSTAT = '/proc/thread-self/schedstat';
const hasSchedstat = fs.existsSync(SCHEDSTAT);
/** Time spent waiting for a processor is the machine's doing. Time spent waiting for the disk is the daemon's. */
const now = () =>
  performance.now() - (hasSchedstat ? Number(fs.readFileSync(SCHEDSTAT, 'utf8').split(' ')[1]) / 1e6 : 0);

let last = now();
setInterval(() => {
  const held = now() - last;
  if (held > 3) fs.appendFileSync(`${process.env.HOME}/holds.jsonl`, `${JSON.stringify([Date.now(), held])}\n`);
  last = now();
}, 1).unref();
