import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/agents/*.agents.ts'],
    fileParallelism: false,
    testTimeout: 180_000,
    // The first run installs the CLIs.
    hookTimeout: 600_000,
    expect: { poll: { timeout: 40_000, interval: 200 } },
  },
});
