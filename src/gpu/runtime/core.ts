// What the devices need of the core. A thread can join only one runtime with each copy of the core, and the user's copy
// must stay free for theirs. So scripts/build-gpu.js bundles this file with a copy of its own.
export { chooseDevice, listDevices, vulkan } from '../../backends/vulkan/index.js';
export {
  device,
  enqueue,
  fence,
  flush,
  flushSync,
  isDone,
  parseSetting,
  setting,
  start,
  textureFormats,
  wait,
  waitSync,
} from '../../core.js';
export { applyEdits, declarationsOf, find } from '../../rhi/wgsl/declarations.js';
export { surfaceOf } from '../../window/presenters.js';
export * as commands from './commands.js';
