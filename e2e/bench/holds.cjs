// Loaded into a daemon. Notes each time that its thread was kept from other work, as `[when, milliseconds, computing]`.
const fs = require('node:fs');

const SCHEDSTAT = '/proc/thread-self/schedstat';
const hasSchedstat = fs.existsSync(SCHEDSTAT);

/** Time spent waiting for a processor is the machine's doing. Time spent waiting for the disk is the daemon's. */
function clocks() {
  const now = performance.now();
  const [running, queued] = hasSchedstat ? fs.readFileSync(SCHEDSTAT, 'utf8').split(' ') : [now * 1e6, 0];
  return [now - queued / 1e6, running / 1e6];
}

let last = clocks();
setInterval(() => {
  const spent = clocks().map((time, at) => time - last[at]);
  if (spent[0] > 3) fs.appendFileSync(`${process.env.HOME}/holds.jsonl`, `${JSON.stringify([Date.now(), ...spent])}\n`);
  last = clocks();
}, 1).unref();
