// The ParticleData pipe: each emitter's buffers, its data and visibility for each frame, and its fences.
import { BufferUsage, defineCommand, definePipe, defineResource, device, t, trigger } from '../../core.js';
import { bufferEntries } from '../render/layouts.js';
import { EmitterStruct, QUAD_FLOATS } from './shaders.js';

export const ParticleData = definePipe('ParticleData');

export const emitters = defineResource({
  name: 'ParticleEmitter',
  pipe: ParticleData,
  fields: {
    data: t.buffer,
    births: t.buffer,
    vertices: t.buffer,
    group: t.bindGroup,
    count: t.u32,
    isVisible: t.bool,
  },
  init: {
    args: { layout: t.bindGroupLayout, spawnPoints: t.buffer, count: t.u32 },
    run(row, { layout, spawnPoints, count }) {
      const { UNIFORM, COPY_DST, STORAGE, VERTEX } = BufferUsage;
      row.count = count;
      row.data = device.createBuffer({
        label: 'emitter data',
        size: EmitterStruct.floats * 4,
        usage: UNIFORM | COPY_DST,
      });
      row.births = device.createBuffer({ label: 'particle births', size: count * 16, usage: STORAGE });
      row.vertices = device.createBuffer({
        label: 'particle vertices',
        size: count * QUAD_FLOATS * 4,
        usage: STORAGE | VERTEX,
      });
      const entries = bufferEntries(row.data, spawnPoints, row.births, row.vertices);
      row.group = device.createBindGroup({ label: 'emitter', layout, entries });
    },
  },
  update: {
    args: { isVisible: t.bool, data: t.float32Array },
    run(row, { isVisible, data }, rhi) {
      row.isVisible = isVisible;
      if (isVisible) rhi.writeBuffer(row.data, 0, data);
    },
  },
  release(row) {
    for (const resource of [row.group, row.data, row.births, row.vertices])
      if (resource) device.release(resource);
  },
});

export type EmitterRow = ReturnType<typeof emitters.init>;

export const signalFence = defineCommand({
  name: 'SignalParticleFence',
  args: { event: t.event },
  run: ({ event }) => trigger(event),
});
