// Turns sorted items into draws in shared memory, which any thread can then record. Both halves run for
// each item of each frame, and allocate nothing: bench/crowd.js measures them.
import {
  type BindGroupHandle,
  type BufferHandle,
  defineDrawLoop,
  heap,
  type RenderPassEncoder,
  type RenderPipelineHandle,
  setting,
  t,
} from '../../core.js';
import { AFFINE, isMirrored } from '../affine.js';
import { Attribute } from '../geometry/attributes.js';
import { sharedIntegers } from '../shared-array.js';
import type { DrawItems } from './items.js';
import { Group, InstanceWords, VertexBinding } from './layouts.js';
import { Mode, type Pipelines } from './pipelines.js';
import {
  type InstanceProxy,
  type OwnVertices,
  type Proxies,
  ProxyState,
  placementOf,
  type RankedMesh,
} from './proxies.js';

const Draw = {
  pipeline: 0,
  material: 1,
  /** 0 unless the vertex shader skins. */
  deformGroup: 2,
  shapeBuffer: 3,
  shapeOffset: 4,
  /** Has the indices and the surface stream, whose offset is -1 when there is none. */
  buffer: 5,
  surfaceOffset: 6,
  hasWideIndices: 7,
  firstIndex: 8,
  indexCount: 9,
  firstInstance: 10,
  instanceCount: 11,
  length: 12,
} as const;

const SURFACE_ATTRIBUTES = Attribute.uv0 | Attribute.uv1 | Attribute.color;

export interface PassBindings {
  readonly frame: BindGroupHandle;
  readonly instances: BufferHandle;
  readonly defaults: BufferHandle;
}

/** Whether a draw is the first of its range, or differs from the one before in `field`. */
function changes(words: Int32Array, at: number, first: number, field: number): boolean {
  return at === first || words[at + field] !== words[at + field - Draw.length];
}

const recordDraws = defineDrawLoop({
  name: 'SceneDraws',
  args: { draws: t.block(Int32Array), frame: t.bindGroup, instances: t.buffer, defaults: t.buffer },
  run(pass, { draws, frame, instances, defaults }, begin, end) {
    const words = heap.view(draws);
    pass.setBindGroup(Group.frame, frame);
    pass.setVertexBuffer(VertexBinding.instances, instances);
    pass.setVertexBuffer(VertexBinding.defaults, defaults);
    const first = begin * Draw.length;
    for (let at = first; at < end * Draw.length; at += Draw.length) {
      const buffer = words[at + Draw.buffer] as BufferHandle;
      const isNewBuffer = changes(words, at, first, Draw.buffer);
      if (changes(words, at, first, Draw.pipeline)) {
        pass.setPipeline(words[at + Draw.pipeline] as RenderPipelineHandle);
      }
      if (changes(words, at, first, Draw.material)) {
        pass.setBindGroup(Group.material, words[at + Draw.material] as BindGroupHandle);
      }
      if (words[at + Draw.deformGroup] !== 0 && changes(words, at, first, Draw.deformGroup)) {
        pass.setBindGroup(Group.deform, words[at + Draw.deformGroup] as BindGroupHandle);
      }
      if (changes(words, at, first, Draw.shapeBuffer) || changes(words, at, first, Draw.shapeOffset)) {
        pass.setVertexBuffer(
          VertexBinding.shape,
          words[at + Draw.shapeBuffer] as BufferHandle,
          words[at + Draw.shapeOffset],
        );
      }
      if (
        words[at + Draw.surfaceOffset] >= 0 &&
        (isNewBuffer || changes(words, at, first, Draw.surfaceOffset))
      ) {
        pass.setVertexBuffer(VertexBinding.surface, buffer, words[at + Draw.surfaceOffset]);
      }
      if (isNewBuffer || changes(words, at, first, Draw.hasWideIndices)) {
        pass.setIndexBuffer(buffer, words[at + Draw.hasWideIndices] ? 'uint32' : 'uint16');
      }
      pass.drawIndexed(
        words[at + Draw.indexCount],
        words[at + Draw.instanceCount],
        words[at + Draw.firstIndex],
        0,
        words[at + Draw.firstInstance],
      );
    }
  },
});

/** The draws of one pass. */
export class PassDraws {
  count = 0;
  private readonly words = sharedIntegers();
  private readonly pipelines: Pipelines;

  constructor(pipelines: Pipelines) {
    this.pipelines = pipelines;
  }

  /** The items' entries in the instance stream start at `firstInstance`, in sorted order. */
  build(items: DrawItems, proxies: Proxies, passMode: number, firstInstance: number): void {
    const isShadow = (passMode & Mode.shadow) !== 0;
    const isBlended = (passMode & Mode.blended) !== 0;
    const merges = setting('scene.instancing');
    const words = this.words.reserve(items.count * 2 * Draw.length);
    let lastMesh: RankedMesh | undefined;
    let lastMode = 0;
    let lastGroup = 0;
    this.count = 0;
    for (let i = 0; i < items.count; i++) {
      const item = items.order[i];
      const proxy = proxies[items.proxies[item]] as InstanceProxy;
      const part = items.parts[item];
      const mesh = proxy.model.parts[part];
      // The shadow pass draws both sides alike.
      const mode =
        !isShadow && isMirrored(proxy.state, placementOf(part)) ? passMode | Mode.mirrored : passMode;
      const group = (mesh.shape === 'shader' && proxy.vertices?.group) || 0;
      if (mesh === lastMesh && mode === lastMode && group === lastGroup) {
        words[(this.count - 1) * Draw.length + Draw.instanceCount]++;
        continue;
      }
      const drawsTwice = isBlended && mesh.doubleSided && mesh.topology === 'triangle-list';
      if (drawsTwice) this.add(mesh, proxy, mode | Mode.backFaces, group, firstInstance + i);
      this.add(mesh, proxy, mode, group, firstInstance + i);
      lastMesh = merges && !drawsTwice && mesh.shape !== 'own' ? mesh : undefined;
      lastMode = mode;
      lastGroup = group;
    }
  }

  record(pass: RenderPassEncoder, bindings: PassBindings): void {
    if (this.count > 0) pass.drawParallel(recordDraws, this.count, { draws: this.words.block, ...bindings });
  }

  free(): void {
    this.words.free();
  }

  private add(mesh: RankedMesh, proxy: InstanceProxy, mode: number, group: number, instance: number): void {
    const words = this.words.values;
    const at = this.count++ * Draw.length;
    const own = mesh.shape === 'own' ? proxy.vertices : undefined;
    const hasWideIndices = mesh.indexFormat === 'uint32';
    words[at + Draw.pipeline] = this.pipelines.forMesh(mesh, mode);
    words[at + Draw.material] = mesh.material;
    words[at + Draw.deformGroup] = group;
    words[at + Draw.shapeBuffer] = own ? own.buffer : mesh.buffer;
    words[at + Draw.shapeOffset] = own ? own.offset + mesh.shapeOffset : mesh.shapeOffset;
    words[at + Draw.buffer] = mesh.buffer;
    words[at + Draw.surfaceOffset] = mesh.attributes & SURFACE_ATTRIBUTES ? mesh.surfaceOffset : -1;
    words[at + Draw.hasWideIndices] = hasWideIndices ? 1 : 0;
    words[at + Draw.firstIndex] = mesh.indexOffset >>> (hasWideIndices ? 2 : 1);
    words[at + Draw.indexCount] = mesh.indexCount;
    words[at + Draw.firstInstance] = instance;
    words[at + Draw.instanceCount] = 1;
  }
}

/** Writes the items' entries of the instance stream, in render space. */
export function writeInstances(
  items: DrawItems,
  proxies: Proxies,
  eye: Float64Array,
  unit: number,
  floats: Float32Array,
  firstInstance: number,
): void {
  const integers = new Uint32Array(floats.buffer, floats.byteOffset, floats.length);
  const scale = 1 / unit;
  for (
    let i = 0, at = firstInstance * InstanceWords.length;
    i < items.count;
    i++, at += InstanceWords.length
  ) {
    const item = items.order[i];
    const { state, model, vertices } = proxies[items.proxies[item]] as InstanceProxy;
    const from = placementOf(items.parts[item]);
    const mesh = model.parts[items.parts[item]];
    for (let row = 0, axis = 0; row < AFFINE; row += 4, axis++) {
      floats[at + row] = state[from + row] * scale;
      floats[at + row + 1] = state[from + row + 1] * scale;
      floats[at + row + 2] = state[from + row + 2] * scale;
      floats[at + row + 3] = (state[from + row + 3] - eye[axis]) * scale;
      floats[at + InstanceWords.tint + axis] = state[ProxyState.tint + axis];
    }
    for (let channel = 0; model.colors !== undefined && channel < 3; channel++) {
      floats[at + InstanceWords.tint + channel] *= model.colors[items.parts[item] * 3 + channel];
    }
    integers[at + InstanceWords.deformer] = mesh.deformer;
    integers[at + InstanceWords.pose] = mesh.shape === 'shader' ? (vertices as OwnVertices).offset : 0;
  }
}
