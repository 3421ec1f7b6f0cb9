// Counts what the real driver holds, and lets a program stop or break the threads that call it.
import { syncBuiltinESMExports } from 'node:module';
import threads, { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import { VulkanError } from '../../../dist/backends/vulkan/api/bind.js';
import { systemLibrary } from '../../../dist/backends/vulkan/api/library.js';

const DEVICE_LOST = -4;
/** A thread that lags goes on once the program has made no progress for this long, and so is waiting for it. */
const LAG_MS = 300;
const WORDS = ['threads', 'large', 'mostLarge', 'progress', 'creations', 'submits', 'fault'];

if (getEnvironmentData('driver') === undefined)
  setEnvironmentData('driver', new Int32Array(new SharedArrayBuffer(WORDS.length * 4)));
const words = getEnvironmentData('driver');

/** Buffers of just this size are counted in `large`. Staging buffers have others. */
export const LARGE = 17 * 2 ** 20;
/** For `creations`, which stops the auxiliary thread at its next sampler, and `submits`, which stops the RHI thread. */
export const Gate = { open: 0, shut: 1, lagging: 2 };
export const Fault = { none: 0, lostDevice: 1, deadThread: 2 };

export const get = (name) => Atomics.load(words, WORDS.indexOf(name));

export function set(name, value) {
  Atomics.store(words, WORDS.indexOf(name), value);
  Atomics.notify(words, WORDS.indexOf(name));
}

export function add(name, change) {
  const value = Atomics.add(words, WORDS.indexOf(name), change) + change;
  Atomics.notify(words, WORDS.indexOf(name));
  return value;
}

/** Resolves when the word has the value. It does not wake the event loop before that, nor keep it alive. */
export async function reaches(name, value) {
  for (let seen = get(name); seen !== value; seen = get(name))
    await Atomics.waitAsync(words, WORDS.indexOf(name), seen).value;
}

function pass(gate) {
  while (get(gate) === Gate.shut) Atomics.wait(words, WORDS.indexOf(gate), Gate.shut);
  while (get(gate) === Gate.lagging) {
    const before = get('progress');
    Atomics.wait(words, WORDS.indexOf(gate), Gate.lagging, LAG_MS);
    if (get('progress') === before) set(gate, Gate.open);
  }
}

/** Has this thread, and all that it starts, call the driver through this module. */
export function install() {
  systemLibrary.deviceApi = watchDevice;
  add('threads', 1);
  process.on('exit', () => add('threads', -1));
  // Node 20 does not pass --import on to a worker that starts from source text, as the runtime's do.
  const first = `import(${JSON.stringify(import.meta.url)}).then((driver) => driver.install())`;
  threads.Worker = class extends threads.Worker {
    constructor(source, options) {
      super(options?.eval ? `${first}.then(() => ${source})` : source, options);
    }
  };
  syncBuiltinESMExports();
}

const { deviceApi } = systemLibrary;

function watchDevice(...given) {
  const vk = deviceApi(...given);
  const large = new Set();
  return {
    ...vk,
    vkCreateBuffer(device, info) {
      const buffer = vk.vkCreateBuffer(device, info);
      if (Number(info.size) !== LARGE) return buffer;
      large.add(buffer);
      set('mostLarge', Math.max(add('large', 1), get('mostLarge')));
      return buffer;
    },
    vkDestroyBuffer(device, buffer) {
      vk.vkDestroyBuffer(device, buffer);
      if (large.delete(buffer)) add('large', -1);
    },
    vkCreateSampler(...args) {
      pass('creations');
      return vk.vkCreateSampler(...args);
    },
    vkQueueSubmit(...args) {
      pass('submits');
      const fault = get('fault');
      if (fault !== Fault.none) set('fault', Fault.none);
      if (fault === Fault.deadThread) process.exit(3);
      if (fault === Fault.lostDevice) throw new VulkanError('vkQueueSubmit', DEVICE_LOST);
      return vk.vkQueueSubmit(...args);
    },
  };
}
