// Each of these runs in a process of its own, because Dawn keeps a process alive and the driver is chosen at load.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const script = fileURLToPath(new URL('./support/draws/measure.js', import.meta.url));

function benchmark(measurement, description) {
  return {
    name: `draws-${measurement}`,
    description,
    run: async () => JSON.parse((await promisify(execFile)(process.execPath, [script, measurement])).stdout),
  };
}

export default [
  benchmark('dawn', 'CPU to record, translate and submit 50,000 draws on one thread, against Dawn for Node'),
  benchmark('c', 'The same on lavapipe, against a C loop that makes the same Vulkan calls'),
  benchmark('threads', "Speed-up of those draws from one thread to two, against that C loop's speed-up"),
  benchmark('threads-typescript', 'The same without the accelerator'),
  benchmark('scaling', 'CPU for each of 500,000 draws against each of 50,000'),
];
