import { compareCpu, warmUp } from '../draws/timing.js';
import { DRAWS } from './draw-loops.js';
import { compareField, withSides } from './sides.js';

async function compareLoop(sides, loopName, seconds) {
  const samples = sides.map(() => []);
  const frames = sides.map((side, index) => async (draws) => {
    const times = await side.call('timeFrame', draws, loopName);
    if (draws === DRAWS) samples[index].push(times);
    return times;
  });
  for (const frame of frames) await warmUp(frame, 6);
  const result = await compareCpu(...frames, { draws: DRAWS, seconds });
  const counted = samples.map((list) => list.slice(-result.rounds));
  return { ...result, msUntilDone: compareField(counted, 'untilDone') };
}

const brief = ({ ratio, ours, peer, msUntilDone, rounds }) => ({ ratio, ours, peer, msUntilDone, rounds });

const result = await withSides('./draws.js', 'prepareDraws', async (...sides) => ({
  ...(await compareLoop(sides, 'typedOffsets', 10)),
  arrayOffsets: brief(await compareLoop(sides, 'arrayOffsets', 5)),
  // Last, so that its 100,000 objects are in no other loop's heap.
  ownResources: brief(await compareLoop(sides, 'ownResources', 6)),
}));
console.log(JSON.stringify(result));
