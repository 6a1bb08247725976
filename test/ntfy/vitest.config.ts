import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/ntfy/*.ntfy.ts'], testTimeout: 180_000, maxWorkers: 2 },
});
