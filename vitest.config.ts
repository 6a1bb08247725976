import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/report-skipped.ts',
    testTimeout: 120_000,
    hookTimeout: 60_000,
    // The tests mostly wait for other processes.
    maxWorkers: 3,
  },
});
