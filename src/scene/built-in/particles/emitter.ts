// An emitter: the game thread follows the source, the ParticleData pipe uploads each frame's data, and a compute shader
// moves the particles.
import {
  BufferUsage,
  createEvent,
  defineCommand,
  definePipe,
  device,
  KnownKeys,
  t,
  trigger,
  wait,
} from '../../../core.js';
import {
  defineComponent,
  type SharedResources,
  standardMaterial,
  type Vector3,
} from '../../components/index.js';
import type { Emitter, EmitterOptions } from '../api.js';
import { checkCount, checkVector } from '../checks.js';
import { ParticleMotion } from './motion.js';
import { EmitterData, particlesWgsl, WORKGROUP_SIZE } from './shaders.js';
import { sourceOf } from './source.js';

const MAX_PARTICLES = 1_000_000;
const MAX_COLORS = 256;
const QUAD = [0, 1, 3, 0, 3, 2];

const emitterKeys = new KnownKeys<EmitterOptions>({
  source: true,
  count: true,
  lifetime: true,
  velocity: true,
  spread: true,
  gravity: true,
  drag: true,
  size: true,
  colors: true,
  glows: 'flag',
  material: true,
  layers: true,
});

const ParticleData = definePipe('ParticleData');

const signalFence = defineCommand({
  name: 'SignalParticleFence',
  args: { event: t.event },
  run: ({ event }) => trigger(event),
});

const lit = (resources: SharedResources) =>
  resources.addMaterial(standardMaterial, { roughness: 0.5 }, { doubleSided: true });
const glowing = (resources: SharedResources) =>
  resources.addMaterial(standardMaterial, {}, { unlit: true, doubleSided: true });
const simulation = (resources: SharedResources) =>
  resources.addComputeShader('particles', particlesWgsl, ['uniform', 'read', 'write', 'write']);

function quadIndices(count: number): Uint32Array {
  const indices = new Uint32Array(count * 6);
  for (let i = 0; i < indices.length; i++) indices[i] = Math.floor(i / 6) * 4 + QUAD[i % 6];
  return indices;
}

function quadColors(count: number, colors: readonly Vector3[]): Float32Array {
  const all = new Float32Array(count * 16);
  const round = Math.min(colors.length * 16, all.length);
  for (let i = 0; i < round; i++) all[i] = colors[i >> 4][i & 3] ?? 1;
  for (let filled = round; filled < all.length; filled *= 2) all.copyWithin(filled, 0, filled);
  return all;
}

const proxyFields = { data: t.buffer, pipeline: t.computePipeline, group: t.bindGroup, count: t.u32 };

export const emitter = defineComponent({
  name: 'ParticleEmitter',
  pipe: ParticleData,
  fields: { ...proxyFields, isVisible: t.bool },
  init: { args: proxyFields, run: (row, args) => void Object.assign(row, args) },
  update: {
    args: { isVisible: t.bool, data: t.float32Array },
    run(row, { isVisible, data }, rhi) {
      row.isVisible = isVisible;
      if (isVisible) rhi.writeBuffer(row.data, 0, data);
    },
  },
  compute(pass, { isVisible, pipeline, group, count }) {
    if (!isVisible) return;
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(Math.ceil(count / WORKGROUP_SIZE));
  },
  create(host, options: EmitterOptions): Omit<Emitter, 'remove'> {
    emitterKeys.check(options, 'addEmitter()');
    const { count = 200, colors = [[1, 1, 1]], glows = false, material, layers } = options;
    checkCount('count', count, MAX_PARTICLES);
    checkCount('the number of colors', colors.length, MAX_COLORS);
    for (const color of colors) checkVector('a color', color);
    const motion = new ParticleMotion(options);
    const source = sourceOf(host, options.source, count);
    // Particles are simulated relative to where the source was at first, so 32 bits are enough anywhere.
    const origin = [0, 1, 2].map((axis) => (source.bounds.min[axis] + source.bounds.max[axis]) / 2);
    const mesh = host.addMesh({
      vertexCount: count * 4,
      indices: quadIndices(count),
      colors: quadColors(count, colors),
      position: origin,
      castsShadows: !glows,
      material: material ?? host.shared(glows ? glowing : lit),
      layers,
    });
    const { UNIFORM, COPY_DST, STORAGE } = BufferUsage;
    const data = host.keep(
      device.createBuffer({ label: 'emitter data', size: EmitterData.length * 4, usage: UNIFORM | COPY_DST }),
    );
    const births = host.keep(
      device.createBuffer({ label: 'particle births', size: count * 16, usage: STORAGE }),
    );
    const { pipeline, layout } = host.shared(simulation);
    const entries = [data, source.points, births, mesh.vertices].map((buffer, binding) => ({
      binding,
      buffer,
    }));
    host.init({
      data,
      pipeline,
      count,
      group: host.keep(device.createBindGroup({ label: 'emitter', layout, entries })),
    });

    const members = {
      visible: true,
      settled(): Promise<void> {
        host.checkOpen();
        const event = createEvent();
        ParticleData.enqueue(signalFence, { event });
        return wait(event);
      },
    };
    host.onRender(({ time }) => {
      const isVisible = Boolean(members.visible) && source.follow();
      if (isVisible) motion.advance(time, source, origin);
      mesh.set(isVisible ? { visible: true, bounds: motion.bounds } : { visible: false });
      host.update({ isVisible, data: motion.data });
    });
    return members;
  },
});
