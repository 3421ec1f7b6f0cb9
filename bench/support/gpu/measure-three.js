import { pictureFaults } from '../../../test/gpu/engines/compare.js';
import { interleave } from '../draws/timing.js';
import { compareField, withSides } from './sides.js';

const FRAMES = 5;

const askBoth = (sides, method) => Promise.all(sides.map((side) => side.call(method)));

/** Both sides draw as many frames, so they end on the same picture. */
async function compareFrames(sides, isMoving, seconds) {
  const contenders = sides.map((side) => () => side.call('timeFrames', FRAMES, isMoving));
  for (const contender of contenders) await contender();
  const samples = await interleave(contenders, { rounds: 30, seconds });
  const faults = pictureFaults(...(await askBoth(sides, 'readPixels')));
  if (faults.length > 0) throw new Error(faults.join(' '));
  // Dawn polls while it waits. On busy cores that starves SwiftShader, which flatters the median but not the best.
  const [ours, peer] = samples.map((rounds) => Math.min(...rounds.map(({ wall }) => wall)));
  return {
    ...compareField(samples, 'wall'),
    bestMs: { ratio: peer / ours, ours, peer },
    cpuMs: compareField(samples, 'cpu'),
    rounds: samples[0].length,
  };
}

const result = await withSides('./three.js', 'prepareThree', async (...sides) => {
  const [ours, peer] = await askBoth(sides, 'firstFrameMs');
  return {
    ...(await compareFrames(sides, true, 20)),
    unit: 'ms for each frame',
    still: await compareFrames(sides, false, 10),
    firstFrameMs: { ratio: peer / ours, ours, peer },
  };
});
console.log(JSON.stringify(result));
