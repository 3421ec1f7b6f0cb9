// All that a back end imports from the RHI.
import type { Backend } from '../host.js';
import type { Driver } from './driver.js';

export {
  BufferUsage,
  type DeviceInfo,
  type DeviceLimits,
  fixedLimits,
  ShaderStage,
  TextureUsage,
} from '../descriptors.js';
export { type TextureFormat, textureFormats, type VertexFormat, vertexFormats } from '../formats.js';
export type { Backend } from '../host.js';
export { describe, NATIVE_WORDS, nameOf, nativeOf } from '../resources/table.js';
export type * from './descriptions.js';
export * from './driver.js';
export {
  type CommandName,
  type CommandSink,
  commandTable,
  type FieldType,
  OP_BITS,
  Op,
  replay,
  replayOne,
} from './stream.js';

/** `loadDriver` is called once on each thread for each runtime. */
export function defineBackend(name: string, loadDriver: () => Promise<Driver>): Backend {
  return {
    name,
    async load() {
      const [{ Host }, driver] = await Promise.all([import('../driver-host.js'), loadDriver()]);
      return new Host(driver);
    },
  };
}
