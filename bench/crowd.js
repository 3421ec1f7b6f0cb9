// What a crowd of skinned characters costs: as it grows, in each way of skinning it, without threads, and in three.js.
import assert from 'node:assert/strict';
import { characterBytes, loadCharacter } from './support/character.js';
import { startBare } from './support/crowd/bare.js';
import { startCrowd } from './support/crowd/start.js';
import { WARM_UP_FRAMES } from './support/crowd/workload.js';
import { interleave, median } from './support/rounds.js';
import { skinningInputs } from './support/skinning/inputs.js';

const [SMALL, LARGE] = [200, 2000];
const NO_THREADS = { threads: 'none', workers: 0 };
const unit = 'ms a frame';

const onCpu = (copies, settings) => ({ copies, settings: { 'scene.skin': 'cpu', ...settings } });
const onGpu = (copies, form) => ({ copies, settings: { 'scene.skin': 'gpu', 'scene.gpuSkin': form } });
const wallTime = (crowd, frames) => async () => (await crowd.ask('draw', frames)).ms;

/** Lends `use` a running crowd for each of the cases, once `prepare` is done with each. */
async function withCrowds(backend, prepare, cases, use) {
  const crowds = await Promise.all(cases.map((options) => startCrowd(backend, options)));
  await Promise.all(crowds.map(prepare));
  const result = await use(...crowds);
  await Promise.all(crowds.map((crowd) => crowd.close()));
  return result;
}

const drawFrames = (frames) => (crowd) => crowd.ask('draw', frames);

async function warmUp(crowd) {
  await crowd.ask('age');
  await crowd.ask('draw', WARM_UP_FRAMES);
}

async function growth(small, large) {
  const cpuMs = new Map([small, large].map((crowd) => [crowd, []]));
  async function time(crowd, frames) {
    const times = await crowd.ask('draw', frames);
    cpuMs.get(crowd).push(times.cpuMs);
    return times.ms;
  }
  const tenSmall = async () => (LARGE / SMALL) * (await time(small, 200));
  const result = await interleave({ rounds: 21, unit }, () => time(large, 50), tenSmall);
  // The peak is sampled between frames, and a quick frame has seldom two frames' vertices in flight at that moment.
  const [less, more] = [await small.ask('memory', 1000), await large.ask('memory', 200)];
  return {
    ...result,
    timeGrowth: LARGE / SMALL / result.ratio,
    cpuGrowth: median(cpuMs.get(large)) / median(cpuMs.get(small)),
    sharedHeapGrowth: more.heapMiB / less.heapMiB,
    residentGrowth: more.residentMiB / less.residentMiB,
  };
}

async function skinningForms(cpu, compute, vertex) {
  const against = (crowd) => interleave({ rounds: 5, warmUp: 0, unit }, wallTime(cpu, 5), wallTime(crowd, 5));
  const results = [await against(compute), await against(vertex)];
  const [closest] = results.toSorted((a, b) => a.ratio - b.ratio);
  return { ...closest, cpu: closest.ours, compute: results[0].peer, vertex: results[1].peer };
}

async function threads() {
  const pair = (copies) => [onCpu(copies), onCpu(copies, NO_THREADS)];
  // The null back end draws nothing, so the pictures are compared on Vulkan. The small crowd is split into tasks too.
  await withCrowds('vulkan', drawFrames(2), pair(SMALL), async (threaded, alone) =>
    assert.equal(await threaded.ask('picture'), await alone.ask('picture'), 'the pictures differ'),
  );
  const rounds = { rounds: 21, warmUp: 3, unit };

  const bare = startBare((await skinningInputs(await loadCharacter(), 32)).inputs, LARGE);
  const [bareSpeedUps, shares] = [[], []];
  const large = await withCrowds('null', warmUp, pair(LARGE), (threaded, alone) => {
    let ours;
    const timeOurs = async () => {
      ours = await wallTime(threaded, 30)();
      return ours;
    };
    return interleave(rounds, timeOurs, async () => {
      // In the same rounds, because what a second core is worth changes from second to second on a shared machine.
      const [two, one] = [await bare.time(50, 2), await bare.time(50, 1)];
      const peer = await wallTime(alone, 30)();
      bareSpeedUps.push(one / two);
      shares.push(peer / ours / (one / two));
      return peer;
    });
  });
  await bare.close();
  const [bareSpeedUp, shareOfBare] = [bareSpeedUps, shares].map((all) => median(all.slice(rounds.warmUp)));

  const small = await withCrowds('null', warmUp, pair(SMALL), (threaded, alone) =>
    interleave(rounds, wallTime(threaded, 150), wallTime(alone, 150)),
  );
  return { ...large, bareSpeedUp, shareOfBare, with200: small };
}

/** How many meshes the next frame draws, from the log of the null back end. */
async function countDrawn(crowd) {
  await crowd.ask('takeLog');
  await crowd.ask('draw', 1);
  const counts = (await crowd.ask('takeLog')).map((line) => /^drawIndexed .*instanceCount=(\d+)/.exec(line));
  return counts.reduce((sum, count) => sum + Number(count?.[1] ?? 0), 0);
}

async function againstThree() {
  const { createThreeCrowd } = await import('./support/crowd/three.js');
  // Skinning in the vertex shader, and a sun with no shadows, as the peer has.
  const look = { lights: [{ kind: 'directional', direction: [0, -1, 0], intensity: 1 }] };
  const options = { ...onGpu(LARGE, 'vertex'), look, fromBytes: true };
  const drawn = await withCrowds('logged', drawFrames(1), [options], countDrawn);

  return withCrowds('null', warmUp, [options], async (ours) => {
    const peer = await createThreeCrowd(await characterBytes(), LARGE, ours.spacing);
    assert.equal(drawn, peer.meshes, 'the two sides drew different numbers of meshes');
    await peer.draw(WARM_UP_FRAMES);
    // Both clocks now stand at the same time.
    for (const copy of [0, LARGE >> 1, LARGE - 1]) {
      const expected = peer.joints(copy).flat();
      const errors = (await ours.ask('joints', copy))
        .flat()
        .map((value, at) => Math.abs(value - expected[at]));
      assert(Math.max(...errors) < ours.spacing * 1e-3, `the two sides posed copy ${copy} differently`);
    }
    return interleave(
      { rounds: 15, unit: 'ms of CPU for each frame, on all threads' },
      async () => (await ours.ask('draw', 100)).cpuMs,
      async () => (await peer.draw(8)).cpuMs,
    );
  });
}

export default [
  {
    name: 'crowd',
    description:
      'A frame of 2,000 characters skinned on the CPU, against ten times one of 200; null back end',
    run: () => withCrowds('null', warmUp, [onCpu(SMALL), onCpu(LARGE)], growth),
  },
  {
    name: 'crowd-skinning',
    description: 'A frame of 200 characters skinned on the CPU, against the faster way on the GPU; Vulkan',
    run: () =>
      withCrowds(
        'vulkan',
        drawFrames(10),
        [onCpu(SMALL), onGpu(SMALL, 'compute'), onGpu(SMALL, 'vertex')],
        skinningForms,
      ),
  },
  {
    name: 'crowd-threads',
    description:
      'A frame of 2,000 characters skinned on the CPU, against the same with no threads; null back end',
    run: threads,
  },
  {
    name: 'crowd-three',
    description:
      "All threads' CPU time for 2,000 characters skinned on the GPU, against three.js's WebGLRenderer; no driver",
    run: againstThree,
  },
];
