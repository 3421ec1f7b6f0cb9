// Where an emitter's particles are born. An anchor is made to look like a surface whose points all lie at its origin.
import { BufferUsage, device, KnownKeys } from '../../../core.js';
import type { ComponentHost, GpuSurface } from '../../components/index.js';
import type { EmitterOptions } from '../api.js';

export type Source = Omit<GpuSurface, 'layers'>;

const surfaceKeys = new KnownKeys<Extract<EmitterOptions['source'], { surfaceOf: unknown }>>({
  surfaceOf: true,
  node: true,
  primitive: true,
  where: true,
});

/** For a source of neither kind, where the key that tells them apart may be misspelt. */
const anyKeys = new KnownKeys<Record<string, unknown>>({
  instance: true,
  offset: true,
  ...surfaceKeys.rules,
});

export function sourceOf(
  host: Pick<ComponentHost, 'anchor' | 'gpuSurface' | 'keep'>,
  source: EmitterOptions['source'],
  count: number,
): Source {
  const isObject = typeof source === 'object' && source !== null && !('length' in source);
  if (isObject && 'surfaceOf' in source) {
    surfaceKeys.check(source, 'source');
    const { surfaceOf, node, primitive, where } = source;
    return host.gpuSurface(surfaceOf, count, { node, primitive, where });
  }
  if (isObject) anyKeys.check(source, 'source');
  const anchor = host.anchor(source, 'source');
  const { position } = anchor;
  const matrix = Float64Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
  return {
    matrix,
    bounds: { min: position, max: position },
    points: host.keep(
      device.createBuffer({ label: 'spawn points', size: count * 16, usage: BufferUsage.STORAGE }),
    ),
    // An anchor whose instance is gone stays where it was.
    follow() {
      anchor.follow();
      matrix.set(position, 12);
      return true;
    },
  };
}
