import { defineConfig } from '@playwright/test';
import base from '../../playwright.config.ts';

/** Kept out of `npm test`: each test downloads the dependencies and builds from nothing. */
export default defineConfig({
  ...base,
  testDir: '.',
  testIgnore: [],
  outputDir: '../../test-results/install',
  workers: 1,
  timeout: 1_200_000,
});
