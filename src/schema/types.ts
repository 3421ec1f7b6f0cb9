import { array, optional, string, struct, typedArray } from './composite-types.js';
import { cloned, transferred } from './object-types.js';
import {
  blockOf,
  bool,
  doubleOf,
  enumOf,
  float32,
  floats,
  handleOf,
  int32,
  unsigned,
} from './scalar-types.js';

/** The types that this layer knows. core.ts adds `t.event` and `t.commandList`. */
export const t = {
  f32: float32,
  f64: doubleOf<number>('f64'),
  i32: int32,
  u32: unsigned<number>('u32', 'a whole number from 0 to 4294967295'),
  bool,
  enum: enumOf,
  vec2: floats(2),
  vec3: floats(3),
  vec4: floats(4),
  quat: floats(4),
  mat3: floats(9),
  mat4: floats(16),
  string,

  float32Array: typedArray<Float32Array>(Float32Array),
  float64Array: typedArray<Float64Array>(Float64Array),
  int32Array: typedArray<Int32Array>(Int32Array),
  uint32Array: typedArray<Uint32Array>(Uint32Array),
  int16Array: typedArray<Int16Array>(Int16Array),
  uint16Array: typedArray<Uint16Array>(Uint16Array),
  int8Array: typedArray<Int8Array>(Int8Array),
  uint8Array: typedArray<Uint8Array>(Uint8Array),

  struct,
  array,
  optional,
  /** A block of the shared heap, by handle: its contents are not copied. */
  block: blockOf,
  /** Any value that `structuredClone` accepts. */
  cloned,
  /** An object that `postMessage` can transfer. */
  transferred,

  buffer: handleOf('buffer'),
  texture: handleOf('texture'),
  sampler: handleOf('sampler'),
  shader: handleOf('shader'),
  bindGroup: handleOf('bindGroup'),
  bindGroupLayout: handleOf('bindGroupLayout'),
  renderPipeline: handleOf('renderPipeline'),
  computePipeline: handleOf('computePipeline'),
  querySet: handleOf('querySet'),
  renderBundle: handleOf('renderBundle'),
  rhiList: handleOf('rhiList'),
};
