import os from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{server,web,hook,cli,scripts,e2e}/**/*.test.{ts,tsx}'],
    testTimeout: 60_000,
    // The default leaves a core idle, which on a small machine is half of it.
    maxWorkers: os.availableParallelism(),
  },
});
