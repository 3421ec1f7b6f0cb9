// All that a back end imports from the RHI.
import { rhiContext } from '../context.js';
import type { Backend } from '../host.js';
import type { Driver } from './driver.js';

export {
  BufferUsage,
  type Choice,
  choices,
  type DeviceInfo,
  type DeviceLimits,
  fixedLimits,
  type ShaderLimits,
  ShaderStage,
  TextureUsage,
} from '../descriptors.js';
export { type FeatureName, featureNames } from '../features.js';
export {
  blockBytes,
  isCompressed,
  isDepthOrStencil,
  levelBytes,
  levelSize,
  mipSize,
  type TextureFormat,
  textureFormats,
  type VertexFormat,
  vertexFormats,
} from '../formats.js';
export { HeapCodec } from '../heap-codec.js';
export type { Backend } from '../host.js';
export { paddedBytes } from '../resources/create.js';
export { describe, NATIVE_WORDS, nameOf, nativeOf } from '../resources/table.js';
export {
  type BufferTexelFields,
  type CommandName,
  type CommandSink,
  commandTable,
  type FieldType,
  type RegionFields,
} from './commands.js';
export type * from './descriptions.js';
export * from './driver.js';
export type * from './pipeline-descriptions.js';
export * from './shader-sources.js';
export { OP_BITS, Op, replay, replayOne } from './stream.js';

/** This thread's driver, for a command of a back end's own that has to reach it. */
export function currentDriver(): Driver {
  return rhiContext().driver;
}

/** Makes a `Backend` from a driver. `loadDriver` is called once on each thread for each runtime. */
export function defineBackend(name: string, loadDriver: () => Promise<Driver>): Backend {
  return {
    name,
    async load() {
      const [{ DriverHost }, driver] = await Promise.all([import('../driver-host.js'), loadDriver()]);
      return new DriverHost(driver);
    },
  };
}
