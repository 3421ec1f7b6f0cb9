import { existsSync } from 'node:fs';
import { machine } from 'node:os';
import { enqueue, fence, start, Worker } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import { median } from '../rounds.js';
import { threadTime } from '../thread-time.js';
import { drawPasses, readPicture } from './commands.js';
import { checkDrawn } from './workload.js';

const MANIFESTS = {
  swiftshader: '/usr/lib/chromium/vk_swiftshader_icd.json',
  lavapipe: `/usr/share/vulkan/icd.d/lvp_icd.${machine()}.json`,
};

/** Where it is installed. A driver that the environment names is left alone. */
export function useDriver(name) {
  if (existsSync(MANIFESTS[name])) process.env.VK_ICD_FILENAMES ??= MANIFESTS[name];
}

/** The CPU time is this thread's alone, which leaves out the threads on which a software driver draws. */
export function timed(work) {
  const [cpu, wall] = [threadTime(), performance.now()];
  work();
  return { cpu: threadTime() - cpu, wall: performance.now() - wall };
}

export function startRuntime(settings) {
  const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  return start({ backend: vulkan(), worker, settings: { stallMs: 0, ...settings } });
}

/** Times a frame from its first command until it has been submitted. Then waits for the GPU, and checks its picture. */
export async function timeFrame(draws, passes = 1) {
  const times = timed(() => {
    enqueue(drawPasses, { passes, draws });
    fence({ depth: 'rhi' }).waitSync();
  });
  checkDrawn(await enqueue(readPicture, {}), draws * passes);
  return times;
}

/**
 * Dawn resets its command pools when the GPU has finished, which is outside any call that can be timed. We and the C
 * loop do it as the next frame begins, so a small frame follows each one, and its CPU time is given apart.
 */
export async function withResetApart(frame, draws, smallDraws = 1) {
  return { ...(await frame(draws)), resetCpu: (await frame(smallDraws)).cpu };
}

/** Small frames, because a software driver takes far longer to draw a frame than anyone does to record it. */
export async function warmUp(frame, frames = 40, draws = 2500) {
  for (let count = 0; count < frames; count++) await frame(draws);
}

/** Runs the contenders in turn, `rounds` times or for `seconds`, and gives each one's times. */
export async function interleave(contenders, { rounds, seconds }) {
  const times = contenders.map(() => []);
  const began = performance.now();
  for (let round = 1; round <= rounds; round++) {
    for (const [index, contender] of contenders.entries()) times[index].push(await contender());
    const endOfNext = ((performance.now() - began) * (round + 1)) / round;
    if (endOfNext > seconds * 1000) break;
  }
  return times;
}

/** The median of paired frames. */
export async function compareCpu(ourFrame, peerFrame, { draws, seconds }) {
  const contenders = [ourFrame, peerFrame].map((frame) => () => withResetApart(frame, draws));
  for (const contender of contenders) await contender();
  const frames = await interleave(contenders, { rounds: 60, seconds });
  const [ours, peer] = frames.map((side) => side.map(({ cpu }) => cpu));
  const [ourTotal, peerTotal] = frames.map((side) => side.map(({ cpu, resetCpu }) => cpu + resetCpu));
  const ratios = ours.map((ms, round) => peer[round] / ms).sort((a, b) => a - b);
  const rounds = ratios.length;
  return {
    ratio: median(ratios),
    ours: median(ours),
    peer: median(peer),
    unit: 'ms of CPU',
    quartiles: [ratios[rounds >> 2], ratios[(rounds * 3) >> 2]],
    ratioWithResets: median(ourTotal.map((ms, round) => peerTotal[round] / ms)),
    bestMs: { ours: Math.min(...ours), peer: Math.min(...peer) },
    rounds,
  };
}
