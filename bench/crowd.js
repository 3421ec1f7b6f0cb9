// What a crowd of skinned characters costs, as it grows and in each way of skinning it.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const script = fileURLToPath(new URL('./support/crowd-run.js', import.meta.url));

/** The least of each figure over interleaved rounds, for each case. */
function measure(backend, rounds, cases) {
  const best = {};
  for (let round = 0; round < rounds; round++) {
    for (const [name, options] of Object.entries(cases)) {
      const env = { ...process.env, CROWD_BACKEND: backend };
      const figures = JSON.parse(execFileSync(process.execPath, [script, JSON.stringify(options)], { env }));
      best[name] ??= figures;
      for (const key of Object.keys(figures)) best[name][key] = Math.min(best[name][key], figures[key]);
    }
  }
  return best;
}

const crowd = (copies, frames, settings) => ({
  copies,
  frames,
  settings: { 'scene.skin': 'cpu', ...settings },
});
const times = (results) => Object.fromEntries(Object.entries(results).map(([name, { ms }]) => [name, ms]));

export default [
  {
    name: 'crowd',
    description:
      'A frame of 2,000 characters skinned on the CPU, against ten times one of 200; null back end',
    async run() {
      const { small, large } = measure('null', 3, { small: crowd(200, 200), large: crowd(2000, 30) });
      return {
        ratio: (10 * small.ms) / large.ms,
        ours: large.ms,
        peer: 10 * small.ms,
        unit: 'ms a frame',
        timeGrowth: large.ms / small.ms,
        cpuGrowth: large.cpuMs / small.cpuMs,
        sharedHeapGrowth: large.heapMiB / small.heapMiB,
        residentGrowth: large.residentMiB / small.residentMiB,
      };
    },
  },
  {
    name: 'crowd-skinning',
    description: 'A frame of 200 characters skinned on the CPU, against the faster way on the GPU; Vulkan',
    async run() {
      const onGpu = (form) => crowd(200, 10, { 'scene.skin': 'gpu', 'scene.gpuSkin': form });
      const ms = times(
        measure('vulkan', 2, { cpu: crowd(200, 10), compute: onGpu('compute'), vertex: onGpu('vertex') }),
      );
      const peer = Math.min(ms.compute, ms.vertex);
      return { ratio: peer / ms.cpu, ours: ms.cpu, peer, unit: 'ms a frame', ...ms };
    },
  },
  {
    name: 'crowd-updates',
    description:
      'A frame of 2,000 characters posed in parallel, against on the game thread; GPU skinning, null back end',
    async run() {
      const posed = (settings) =>
        crowd(2000, 60, {
          'scene.skin': 'gpu',
          'scene.gpuSkin': 'vertex',
          'scene.minParallelUpdates': 1,
          ...settings,
        });
      const ms = times(
        measure('null', 3, {
          serial: posed({ 'scene.minParallelUpdates': 2 ** 30 }),
          blocking: posed({ 'scene.updates': 'blocking' }),
          async: posed({ 'scene.updates': 'async' }),
        }),
      );
      return {
        ratio: ms.serial / ms.blocking,
        ours: ms.blocking,
        peer: ms.serial,
        unit: 'ms a frame',
        ...ms,
      };
    },
  },
];
