import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Most of the time goes on waiting for other processes, so no core is kept back.
    maxWorkers: '100%',
    setupFiles: ['test/support/setup.ts'],
    // Nothing here is a speed test: the limits only catch a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
})
