import { measureAsDaemon } from './as-daemon.ts';

export default () => measureAsDaemon('scanners-timing');
