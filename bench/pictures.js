// Whole processes that draw textured models at 512x512, from their start to their exit, with every cache empty.
import { peakMemoryCold, timeCold } from './support/pictures/processes.js';
import { interleave, median } from './support/rounds.js';

async function withSides(count, work) {
  return (await import('./support/pictures/sides.js')).withSides(count, work);
}

/** The one round that does not count brings the programs' files into memory. */
const timeAgainst = (peer, count, rounds) =>
  withSides(count, (run) =>
    interleave(
      { rounds, warmUp: 1, unit: 'ms' },
      () => run('ours', timeCold),
      () => run(peer, timeCold),
    ),
  );

export default [
  {
    name: 'picture',
    description: 'One model with four maps of 2048x2048, against three.js in headless Chromium',
    run: () => timeAgainst('three', 1, 5),
  },
  {
    name: 'pictures',
    description: 'Ten textured models in one run, against three.js in one headless Chromium',
    run: () => timeAgainst('three', 10, 3),
  },
  {
    name: 'picture-f3d',
    description: "That one model, against F3D's default picture under xvfb-run, with Xvfb's start",
    run: () => timeAgainst('f3d', 1, 9),
  },
  {
    name: 'picture-memory',
    description: 'Peak resident memory for that one model, against that of F3D and Xvfb together',
    run: () =>
      withSides(1, async (run) => {
        const withoutXvfb = [];
        const result = await interleave(
          { rounds: 5, warmUp: 0, unit: 'MB' },
          async () => (await run('ours', peakMemoryCold)).tree,
          async () => {
            const { tree, largest } = await run('f3d', peakMemoryCold);
            withoutXvfb.push(largest);
            return tree;
          },
        );
        return { ...result, peerWithoutXvfb: median(withoutXvfb) };
      }),
  },
];
