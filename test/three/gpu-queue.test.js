import { expect, test } from 'vitest';
import { GpuQueue } from '../../dist/three/thread/gpu-queue.js';

test('frames go on where finished work is noticed only at a submit, as in Firefox', {
  timeout: 5000,
}, async () => {
  const unnoticed = [];
  let submits = 0;
  const queue = {
    onSubmittedWorkDone: () => new Promise((resolve) => unnoticed.push(resolve)),
    submit(commandBuffers) {
      expect(commandBuffers).toEqual([]);
      submits++;
      for (const resolve of unnoticed.splice(0)) resolve();
    },
  };
  const gpu = new GpuQueue({ backend: { device: { queue } } });
  for (let frame = 0; frame < 9; frame++) {
    gpu.markFrame();
    await new Promise((resolve) => gpu.whenRoom(resolve));
  }
  // Only every third frame has to wait.
  expect(submits).toBe(3);
});
