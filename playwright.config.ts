import { execSync } from 'node:child_process';
import { defineConfig } from '@playwright/test';

const BROWSERS = ['chromium-headless-shell', 'chromium', 'chromium-browser'];

/** The system's Chromium where there is one, and otherwise Playwright's own. The headless shell draws no browser around a page, so it costs least. */
export const executablePath =
  String(execSync(`${BROWSERS.map((name) => `command -v ${name} || `).join('')}true`)).trim() || undefined;

export default defineConfig({
  testDir: 'e2e',
  testMatch: '**/*.spec.ts',
  testIgnore: 'e2e/install/**',
  outputDir: 'test-results/e2e',
  fullyParallel: true,
  // Tests spend much of their time waiting, so fewer would leave two cores partly idle.
  workers: 4,
  forbidOnly: true,
  reporter: 'list',
  // Generous, since tests wait for conditions and may share a small machine.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: { launchOptions: { executablePath }, actionTimeout: 60_000 },
});
