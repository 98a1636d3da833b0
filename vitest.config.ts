import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['{server,web,hook,cli,scripts}/**/*.test.{ts,tsx}'], testTimeout: 60_000 },
});
