import { existsSync } from 'node:fs';
import { load } from 'koffi';
import { enqueue, fence, start, Worker } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import { drawPasses, readPicture } from './commands.js';
import { checkDrawn } from './workload.js';

const SWIFTSHADER = '/usr/lib/chromium/vk_swiftshader_icd.json';
const THREAD_CLOCK = process.platform === 'darwin' ? 16 : 3;
const clockGetTime = load(null).func('int clock_gettime(int clock, void *time)');

/** Dawn refuses older versions of lavapipe. A driver that the environment names is left alone. */
export function preferSwiftShader() {
  if (existsSync(SWIFTSHADER)) process.env.VK_ICD_FILENAMES ??= SWIFTSHADER;
}

/** This thread's alone, which leaves out the threads on which a software driver draws. */
function cpuMs() {
  const time = new BigInt64Array(2);
  clockGetTime(THREAD_CLOCK, time);
  return Number(time[0]) * 1e3 + Number(time[1]) / 1e6;
}

export function timed(work) {
  const [cpu, wall] = [cpuMs(), performance.now()];
  work();
  return { cpu: cpuMs() - cpu, wall: performance.now() - wall };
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

/** A frame's pools are reset when the next frame begins, so a frame of one draw follows, and counts toward this one. */
export async function cpuOfFrame(draws) {
  return (await timeFrame(draws)).cpu + (await timeFrame(1)).cpu;
}

/** Small frames, because a software driver takes far longer to draw a frame than anyone does to record it. */
export async function warmUp(frame) {
  for (let count = 0; count < 40; count++) await frame(2500);
}

/** Runs the contenders in turn, `rounds` times or for `seconds`, and gives each one's times in rising order. */
export async function interleave(contenders, { rounds, seconds = 40 }) {
  const times = contenders.map(() => []);
  const deadline = performance.now() + seconds * 1000;
  for (let round = 0; round < rounds && performance.now() < deadline; round++) {
    for (const [index, contender] of contenders.entries()) times[index].push(await contender());
  }
  return times.map((list) => list.sort((a, b) => a - b));
}
