import { defineConfig } from 'vitest/config';

// Tests drive real processes, so the limits only catch hangs. Speed is measured in bench/.
const limits = { testTimeout: 240_000, hookTimeout: 600_000 };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/integration/**', 'test/fixtures/**'],
          ...limits,
        },
      },
      { test: { name: 'integration', include: ['test/integration/**/*.test.ts'], ...limits } },
    ],
  },
});
