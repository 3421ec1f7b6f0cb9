// The layouts that the game thread, the pipes and the render thread must agree on.
import { type BindGroupLayoutHandle, device, ShaderStage, t, type VertexBufferLayout } from '../../core.js';
import {
  hasEntry,
  SHAPE_STREAM,
  type StreamEntry,
  SURFACE_STREAM,
  strideOf,
} from '../geometry/attributes.js';
import type { Owned } from '../owned.js';
import { MAPS } from '../shaders/structs.js';

export const Group = { frame: 0, material: 1, deform: 2 } as const;
export const VertexBinding = { instances: 0, defaults: 1, shape: 2, surface: 3 } as const;

/** What each drawn item adds to the instance stream, in 32-bit words. */
export const InstanceWords = { transform: 0, tint: 12, deformer: 15, pose: 16, length: 17 } as const;

/** A mesh reads the attributes that it lacks from these, with a stride of 0: zeros, and white for its colour. */
export const DEFAULT_ATTRIBUTES = Float32Array.of(0, 0, 0, 0, 1, 1, 1, 1);
const COLOR_LOCATION = 5;

export interface SharedLayouts {
  readonly material: BindGroupLayoutHandle;
  /** For skinning in the vertex shader. */
  readonly deform: BindGroupLayoutHandle;
  /** For skinning in a compute pass. */
  readonly skinning: BindGroupLayoutHandle;
}

export const sharedLayoutsType = t.struct({
  material: t.bindGroupLayout,
  deform: t.bindGroupLayout,
  skinning: t.bindGroupLayout,
});

export function createSharedLayouts(owned: Owned): SharedLayouts {
  const { VERTEX, FRAGMENT, COMPUTE } = ShaderStage;
  const skinInputs = (visibility: number) =>
    [0, 1].map((binding) => ({ binding, visibility, buffer: { type: 'read-only-storage' as const } }));
  const material = device.createBindGroupLayout({
    label: 'scene material',
    entries: [
      { binding: 0, visibility: VERTEX | FRAGMENT, buffer: {} },
      ...MAPS.flatMap((_, map) => [
        { binding: 1 + map * 2, visibility: FRAGMENT, texture: {} },
        { binding: 2 + map * 2, visibility: FRAGMENT, sampler: {} },
      ]),
    ],
  });
  const deform = device.createBindGroupLayout({
    label: 'scene deform',
    entries: skinInputs(VERTEX | COMPUTE),
  });
  const skinning = device.createBindGroupLayout({
    label: 'scene skinning',
    entries: [
      ...skinInputs(COMPUTE),
      { binding: 2, visibility: COMPUTE, buffer: { type: 'storage' } },
      { binding: 3, visibility: COMPUTE, buffer: { hasDynamicOffset: true } },
    ],
  });
  return { material: owned.keep(material), deform: owned.keep(deform), skinning: owned.keep(skinning) };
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
      ...(isDeformed
        ? [{ shaderLocation: 10, offset: InstanceWords.deformer * 4, format: 'uint32x2' as const }]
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
