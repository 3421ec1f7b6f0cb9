import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.{js,ts}'],
    setupFiles: ['test/support/watchdog.js'],
    // By default Vitest leaves a core idle, which is half of a small CI machine.
    maxWorkers: Math.max(2, availableParallelism() >> 1),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Tests run the built package as Node loads it, so that every thread sees the same code.
    server: { deps: { external: [/\/dist\//] } },
  },
});
