// Sums a packed array, and hands its memory back to be filled again.
import { parentPort, workerData } from 'node:worker_threads';

const { Packed } = workerData;

parentPort.on('message', (packed) => {
  let sum = 0;
  for (let at = 0; at < packed.length; at += Packed.floats) {
    sum += packed[at + Packed.id] + packed[at + Packed.matrix + 12] + packed[at + Packed.kind];
  }
  parentPort.postMessage({ sum, packed }, [packed.buffer]);
});
