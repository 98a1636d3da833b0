import fs from 'node:fs';
import { type RunningRecord, readRunningRecord, readRunningRecords } from '../../claude/records/running.ts';
import { realPath } from '../../config/paths.ts';
import { orNull } from '../../contract/errors.ts';
import { type Identity, rememberingIdentify } from './identity.ts';

export type RunningClaude = RunningRecord & Identity;

/** The Claude Codes that run on this machine now, whoever started them. */
export type Running = {
  /** In the configuration folders that are in use, and in this further one. */
  all(claudeHome?: string): RunningClaude[];
  /** The same process as it is now, or undefined when it has gone. */
  again(claude: RunningClaude): RunningClaude | undefined;
};

export function createRunning(claudeHomes: () => string[]): Running {
  const identify = rememberingIdentify();
  function alive(record: RunningRecord | undefined): RunningClaude | undefined {
    const identity = record && identify(record);
    return identity ? { ...record, ...identity } : undefined;
  }
  return {
    all(claudeHome) {
      const homes = [...claudeHomes(), ...(claudeHome ? [claudeHome] : [])];
      const distinct = homes.filter((home, at) => homes.findIndex((one) => realPath(one) === realPath(home)) === at);
      return distinct.flatMap(readRunningRecords).flatMap((record) => alive(record) ?? []);
    },
    again(claude) {
      const record = readRunningRecord(claude.claudeHome, claude.pid) ?? claude;
      return record.startedAt === claude.startedAt ? alive(record) : undefined;
    },
  };
}

/** When someone last used its terminal. The system notes that as the device's access time, on Linux to within 8 s. */
export const lastKeyAt = ({ terminal, promptedAt }: RunningClaude): number =>
  Math.max(promptedAt, (terminal && orNull(() => fs.statSync(terminal).atimeMs)) || 0);
