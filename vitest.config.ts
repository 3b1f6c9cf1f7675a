import { defineConfig } from 'vitest/config';

const shared = {
  // Tests drive real processes, so the limits only catch hangs. Speed is measured in bench/.
  testTimeout: 240_000,
  hookTimeout: 600_000,
  // Node loads the built CLI as it is.
  server: { deps: { external: [/\/dist\//] } },
};

// A worker keeps what it has loaded from one file to the next.
const reused = { ...shared, isolate: false, unstubEnvs: true };

// These make a worker large, and starting a process costs more from a large one, so they get workers of their own.
const large = ['test/{config,evidence,kernel,review}/**/*.test.ts', 'test/loop/machine.test.ts'];

// Long scenarios, which `npm test` leaves to `npm run test:integration`.
const e2e = 'test/**/*.e2e.test.ts';

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/integration/**', 'test/fixtures/**', e2e, ...large],
          ...reused,
        },
      },
      { test: { name: 'large', include: large, exclude: [e2e], ...reused } },
      { test: { name: 'e2e', include: [e2e], ...reused } },
      { test: { name: 'integration', include: ['test/integration/**/*.test.ts'], ...shared } },
    ],
  },
});
