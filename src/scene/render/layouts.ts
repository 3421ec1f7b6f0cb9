// The layouts that the game thread, the pipes and the render thread must agree on.
import {
  type BindGroupLayoutHandle,
  type BufferHandle,
  device,
  ShaderStage,
  t,
  type VertexBufferLayout,
} from '../../core.js';
import {
  hasEntry,
  SHAPE_STREAM,
  type StreamEntry,
  SURFACE_STREAM,
  strideOf,
} from '../geometry/attributes.js';
import type { Owned } from '../owned.js';

export const Group = { frame: 0, material: 1, deform: 2 } as const;
export const VertexBinding = { instances: 0, defaults: 1, shape: 2, surface: 3 } as const;

/** What each drawn row adds to the instance stream, in 32-bit words. */
export const InstanceWords = { transform: 0, row: 12, deformer: 14, pose: 15, tint: 16, length: 20 } as const;

/** A mesh reads the attributes that it lacks from these, with a stride of 0: zeros, and white for its colour. */
export const DEFAULT_ATTRIBUTES = Float32Array.of(0, 0, 0, 0, 1, 1, 1, 1);
const COLOR_LOCATION = 5;

export interface SharedLayouts {
  /** For patching the rows. */
  readonly scatter: BindGroupLayoutHandle;
  /** For reading deformed vertices. */
  readonly cache: BindGroupLayoutHandle;
  /** For skinning in the vertex shader. */
  readonly deform: BindGroupLayoutHandle;
  /** For skinning in a compute pass. */
  readonly skinning: BindGroupLayoutHandle;
}

export const sharedLayoutsType = t.struct({
  scatter: t.bindGroupLayout,
  cache: t.bindGroupLayout,
  deform: t.bindGroupLayout,
  skinning: t.bindGroupLayout,
});

/** A layout of buffers alone: 'read' and 'write' are storage buffers. */
export function createBufferLayout(
  label: string,
  visibility: number,
  ...kinds: readonly ('uniform' | 'dynamic' | 'read' | 'write')[]
): BindGroupLayoutHandle {
  const buffers = {
    uniform: {},
    dynamic: { hasDynamicOffset: true },
    read: { type: 'read-only-storage' },
    write: { type: 'storage' },
  } as const;
  const entries = kinds.map((kind, binding) => ({ binding, visibility, buffer: buffers[kind] }));
  return device.createBindGroupLayout({ label, entries });
}

/** The entries of a bind group of such a layout. */
export const bufferEntries = (...buffers: readonly BufferHandle[]) =>
  buffers.map((buffer, binding) => ({ binding, buffer }));

export function createSharedLayouts(owned: Owned): SharedLayouts {
  const { VERTEX, COMPUTE } = ShaderStage;
  return {
    scatter: owned.keep(createBufferLayout('scene scatter', COMPUTE, 'read', 'write')),
    cache: owned.keep(createBufferLayout('scene cache', VERTEX, 'read')),
    deform: owned.keep(createBufferLayout('scene deform', VERTEX | COMPUTE, 'read', 'read')),
    skinning: owned.keep(createBufferLayout('scene skinning', COMPUTE, 'read', 'read', 'write', 'dynamic')),
  };
}

function attributeOf(
  { location, floats }: StreamEntry,
  offset: number,
): VertexBufferLayout['attributes'][number] {
  return { shaderLocation: location, offset, format: `float32x${floats as 2 | 3 | 4}` };
}

function streamLayout(stream: readonly StreamEntry[], attributes: number): VertexBufferLayout {
  const present = stream.filter((entry) => hasEntry(attributes, entry));
  return {
    arrayStride: strideOf(stream, attributes) * 4,
    attributes: present.map((entry, index) =>
      attributeOf(entry, strideOf(present.slice(0, index), attributes) * 4),
    ),
  };
}

/**
 * For a vertex shader that uses no attribute of a mesh but its position. Lavapipe compiles it again for each place that the
 * others have, so they all come from the defaults.
 */
export function positionLayouts(attributes: number, isDeformed: boolean): VertexBufferLayout[] {
  const [instances, defaults, shape] = vertexLayouts(0, isDeformed);
  return [instances, defaults, { ...shape, arrayStride: strideOf(SHAPE_STREAM, attributes) * 4 }];
}

/** In the order of `VertexBinding`. A mesh without a surface stream has no fourth. */
export function vertexLayouts(attributes: number, isDeformed: boolean): VertexBufferLayout[] {
  const instances: VertexBufferLayout = {
    arrayStride: InstanceWords.length * 4,
    stepMode: 'instance',
    attributes: [
      ...[0, 1, 2].map((row) => ({
        shaderLocation: 6 + row,
        offset: row * 16,
        format: 'float32x4' as const,
      })),
      { shaderLocation: 9, offset: InstanceWords.tint * 4, format: 'float32x3' },
      { shaderLocation: 10, offset: InstanceWords.row * 4, format: 'uint32' },
      ...(isDeformed
        ? [{ shaderLocation: 11, offset: InstanceWords.deformer * 4, format: 'uint32x2' as const }]
        : []),
    ],
  };
  const defaults: VertexBufferLayout = {
    arrayStride: 0,
    attributes: [...SHAPE_STREAM, ...SURFACE_STREAM]
      .filter((entry) => !hasEntry(attributes, entry))
      .map((entry) => attributeOf(entry, entry.location === COLOR_LOCATION ? 16 : 0)),
  };
  const layouts = [instances, defaults, streamLayout(SHAPE_STREAM, attributes)];
  const surface = streamLayout(SURFACE_STREAM, attributes);
  return surface.arrayStride > 0 ? [...layouts, surface] : layouts;
}
