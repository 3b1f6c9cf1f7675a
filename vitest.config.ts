import { defineConfig } from 'vitest/config';

// Tests drive real processes, so the limits only catch hangs. Speed is measured in bench/.
const limits = { testTimeout: 240_000, hookTimeout: 600_000 };

// The built CLI is loaded by Node as it is, and not transformed again.
const built = { server: { deps: { external: [/\/dist\//] } } };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/integration/**', 'test/fixtures/**'],
          // A worker keeps what it has loaded from one file to the next.
          isolate: false,
          unstubEnvs: true,
          ...limits,
          ...built,
        },
      },
      { test: { name: 'integration', include: ['test/integration/**/*.test.ts'], ...limits, ...built } },
    ],
  },
});
