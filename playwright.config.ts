import { execSync } from 'node:child_process';
import { defineConfig } from '@playwright/test';

/** The system's Chromium where there is one, and otherwise Playwright's own. */
export const executablePath =
  String(execSync('command -v chromium || command -v chromium-browser || true')).trim() || undefined;

export default defineConfig({
  testDir: 'e2e',
  testMatch: '**/*.spec.ts',
  testIgnore: 'e2e/install/**',
  fullyParallel: true,
  // Tests spend much of their time waiting, so two would leave a quarter of two cores idle.
  workers: 3,
  forbidOnly: true,
  reporter: 'list',
  // Generous, since tests wait for conditions and may share a small machine.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: { launchOptions: { executablePath }, actionTimeout: 60_000 },
});
