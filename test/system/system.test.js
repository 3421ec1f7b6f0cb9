import { availableParallelism } from 'node:os';
import { describeCpu } from 'renderpipe/system';
import { expect, test } from 'vitest';
import { begin } from '../support/harness.js';

test('describeCpu gives the CPUs that may be used, and the pool that a runtime then has', async () => {
  const { logicalCpus, defaultWorkers } = describeCpu();
  expect(logicalCpus).toBeGreaterThanOrEqual(availableParallelism());
  expect((await begin({ workers: -1 })).mode.workers).toBe(defaultWorkers);
});
