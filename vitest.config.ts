import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Most tests wait on a process or a socket, so every core is used.
    maxWorkers: '100%',
    // Prevents tests from running this machine's shell startup files.
    env: { SHELL: '' },
    // The default of 1 s is too short on a loaded machine.
    expect: { poll: { timeout: 20_000 } },
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['test/{core,formats,renderer}/**/*.test.ts'], testTimeout: 30_000 },
      },
      {
        extends: true,
        test: {
          name: 'integration',
          include: ['test/**/*.test.ts'],
          exclude: ['test/{core,formats,renderer,e2e}/**'],
          testTimeout: 30_000,
        },
      },
      {
        extends: true,
        test: { name: 'e2e', include: ['test/e2e/**/*.test.ts'], testTimeout: 600_000, hookTimeout: 300_000 },
      },
    ],
  },
});
