// A ProxyCommand for ssh that holds every byte back for so many milliseconds, each way.
import net from 'node:net';

const [host, port, ms] = process.argv.slice(2);
const socket = net.connect({ host, port: Number(port), noDelay: true });
const late = (work) => setTimeout(work, Number(ms));
process.stdin.on('data', (data) => late(() => socket.write(data))).on('end', () => late(() => process.exit()));
socket.on('data', (data) => late(() => process.stdout.write(data)));
socket.on('error', () => {}).on('close', () => late(() => process.exit()));
