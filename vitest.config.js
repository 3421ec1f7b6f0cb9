import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { SlowFirst } from './test/support/sequencer.js';

// No test downloads, and Node would parse these certificates in each of several hundred processes.
delete process.env.NODE_EXTRA_CA_CERTS;

export default defineConfig(({ mode }) => ({
  test: {
    // `.ci/run` runs the checks. They are slow: other libraries and their releases, many seeds, packed copies, whole pages.
    include: [mode === 'checks' ? 'test/**/*.check.js' : 'test/**/*.test.{js,ts}'],
    globalSetup: ['test/support/run-folder.js'],
    setupFiles: ['test/support/watchdog.js'],
    // On two cores, a third file runs while another waits for a timer, a window or a browser.
    maxWorkers: Math.max(3, availableParallelism() >> 1),
    sequence: { sequencer: SlowFirst },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Tests run the built package as Node loads it, so that every thread sees the same code.
    server: { deps: { external: [/\/dist\//] } },
  },
}));
