// A mesh of a component. The render thread knows it as a model with one row.
import {
  type BufferHandle,
  BufferUsage,
  deferCleanup,
  device,
  enqueue,
  KnownKeys,
  quote,
} from '../../core.js';
import type { Topology } from '../../model/index.js';
import { checkCount, stale } from '../game/checks.js';
import type { SceneContext } from '../game/scene-context.js';
import { Attribute, SHAPE_STREAM, SURFACE_STREAM, strideOf } from '../geometry/attributes.js';
import { AddedMaterial } from '../materials/material.js';
import { standardMaterial } from '../materials/standard.js';
import { checkMaterial, MaterialTable } from '../materials/table.js';
import { copiedColors } from '../meshes/arrays.js';
import { interleaveInto, sendWords } from '../meshes/buffer.js';
import { checkElements, checkFloats, checkIndices, checkLength, TOPOLOGIES } from '../meshes/check.js';
import { setIndexCount } from '../meshes/commands.js';
import { Owned } from '../owned.js';
import { addModel } from '../render/commands.js';
import type { Mesh } from '../render/proxies.js';
import type { ComponentMesh, ComponentMeshOptions, ComponentMeshState } from './mesh-api.js';
import { MeshState } from './mesh-state.js';
import { attachMesh, removeMesh } from './proxies.js';
import { checkUpTo } from './write.js';

const MAX_VERTICES = 2 ** 24;
const USAGE = BufferUsage.VERTEX | BufferUsage.STORAGE | BufferUsage.COPY_DST;

const stateKeys = new KnownKeys<ComponentMeshState>({
  bounds: true,
  margin: true,
  matrix: true,
  position: true,
  tint: true,
  layers: true,
  visible: 'flag',
  castsShadows: 'flag',
  material: true,
  indexCount: true,
});
const meshKeys = new KnownKeys<ComponentMeshOptions>({
  ...stateKeys.rules,
  vertexCount: true,
  indices: true,
  topology: TOPOLOGIES,
  normals: 'flag',
  uvs: true,
  colors: true,
});

const plainMaterial = ({ library }: SceneContext): AddedMaterial =>
  AddedMaterial.create(library, standardMaterial, { metallic: 0, roughness: 0.8 }, {});

/** The UVs and colours of each vertex, and then the indices. */
function contentsOf(
  owner: string,
  options: ComponentMeshOptions,
  stride: number,
  topology: Topology,
): Uint32Array {
  const { vertexCount, indices } = options;
  const [uvs, colors] = (['uvs', 'colors'] as const).map((name) => {
    const values = options[name];
    const widths = name === 'uvs' ? [2] : [3, 4];
    if (values === undefined || values === false) return undefined;
    if (values === true) return new Float32Array(vertexCount * (name === 'uvs' ? 2 : 4));
    checkFloats(owner, name, values);
    checkLength(owner, name, values, vertexCount, widths);
    return values.length === vertexCount * 3 ? copiedColors(undefined, values, vertexCount) : values;
  });
  if (indices === undefined) checkElements(owner, 'vertices and no indices', vertexCount, topology);
  else checkIndices(owner, indices, vertexCount, topology);
  const first = vertexCount * stride;
  const contents = new Uint32Array(
    first + checkCount('the number of indices', indices?.length ?? vertexCount, 2 ** 30),
  );
  interleaveInto(new Float32Array(contents.buffer, 0, first), vertexCount, [uvs, colors]);
  if (indices) contents.set(indices, first);
  else for (let i = 0; i < vertexCount; i++) contents[first + i] = i;
  return contents;
}

/** What a mesh needs of its component. */
export interface MeshOwner {
  readonly context: SceneContext;
  readonly id: number;
  readonly name: string;
  readonly meshes: Set<AddedComponentMesh>;
}

export class AddedComponentMesh implements ComponentMesh {
  readonly vertices: BufferHandle;
  readonly attributes: BufferHandle;
  readonly vertexCount: number;
  readonly indexCapacity: number;
  readonly vertexStride: number;
  readonly attributeStride: number;
  readonly row: number;
  readonly state = new MeshState();

  private readonly component: MeshOwner;
  private readonly owner: string;
  private readonly topology: Topology;
  private readonly target: { readonly scene: number; readonly model: number };
  private readonly materials: MaterialTable;
  private readonly owned = new Owned();
  private indexCount: number;

  constructor(component: MeshOwner, options: ComponentMeshOptions) {
    const { context, name } = component;
    this.component = component;
    this.owner = `a mesh of component ${quote(name)}`;
    meshKeys.check(options, 'addMesh()');
    const { topology = 'triangle-list', normals, uvs, colors, material } = options;
    const attributes =
      (normals ? Attribute.normal : 0) | (uvs ? Attribute.uv0 : 0) | (colors ? Attribute.color : 0);
    this.topology = topology;
    this.vertexCount = checkCount('vertexCount', options.vertexCount, MAX_VERTICES);
    this.vertexStride = strideOf(SHAPE_STREAM, attributes);
    this.attributeStride = strideOf(SURFACE_STREAM, attributes);
    const contents = contentsOf(this.owner, options, this.attributeStride, topology);
    this.indexCapacity = contents.length - this.indexOffset / 4;
    this.indexCount = this.checkIndexCount(options.indexCount ?? this.indexCapacity);
    this.state.set(options);
    const drawnWith =
      material === undefined ? context.shared(plainMaterial) : checkMaterial(context.library, material);
    try {
      const size = 4 * this.vertexCount * this.vertexStride;
      this.vertices = this.owned.keep(device.createBuffer({ label: `${name} vertices`, usage: USAGE, size }));
      const usage = USAGE | BufferUsage.INDEX;
      this.attributes = this.owned.keep(device.createBuffer({ label: `${name} indices`, usage, contents }));
      this.row = context.link.takeRows(name, 1);
    } catch (error) {
      this.owned.release();
      throw error;
    }
    this.target = { scene: context.id, model: context.modelIds.take() };
    this.materials = new MaterialTable(context.id, this.target.model, [drawnWith]);
    this.publish(attributes);
    component.meshes.add(this);
  }

  set(state: ComponentMeshState): void {
    this.checkLive();
    stateKeys.check(state, 'set()');
    const { indexCount, material } = state;
    if (indexCount !== undefined) this.checkIndexCount(indexCount);
    const drawnWith =
      material === undefined ? undefined : checkMaterial(this.component.context.library, material);
    this.state.set(state);
    if (drawnWith && drawnWith !== this.materials.materials[0]) this.materials.assign([drawnWith]);
    if (indexCount !== undefined) this.recount(indexCount);
  }

  setIndices(indices: ArrayLike<number>): void {
    this.checkLive();
    checkIndices(this.owner, indices, this.vertexCount, this.topology);
    checkUpTo('the number of indices', indices.length, this.indexCapacity);
    sendWords(this.attributes, this.indexOffset, indices.length, (words) => words.set(indices));
    this.recount(indices.length);
  }

  remove(): void {
    const { context, meshes } = this.component;
    if (context.link.isClosed || !meshes.delete(this)) return;
    enqueue(removeMesh, this.target);
    this.materials.release();
    context.link.giveRowsBack(this.row, 1);
    context.modelIds.giveBack(this.target.model);
    deferCleanup(() => this.owned.release());
  }

  private get indexOffset(): number {
    return 4 * this.vertexCount * this.attributeStride;
  }

  private publish(attributes: number): void {
    const { target, topology, indexOffset, indexCount, row } = this;
    const mesh: Mesh = {
      ...{ topology, attributes, indexOffset, indexCount },
      material: 0,
      alphaMode: 'opaque',
      buffer: this.attributes,
      shapeOffset: 0,
      surfaceOffset: 0,
      indexFormat: 'uint32',
      shape: 'own',
      deformer: 0,
      output: 0,
    };
    const [ranks, vertexCounts] = [Int32Array.of(0), new Int32Array(0)];
    enqueue(addModel, {
      ...target,
      meshes: [mesh],
      materials: this.materials.ids,
      ranks,
      vertexCounts,
      lights: [],
    });
    enqueue(attachMesh, { ...target, component: this.component.id, row, buffer: this.vertices });
  }

  private checkIndexCount(count: number): number {
    checkElements(
      this.owner,
      'indices to draw',
      checkUpTo('indexCount', count, this.indexCapacity),
      this.topology,
    );
    return count;
  }

  private recount(count: number): void {
    if (count !== this.indexCount) enqueue(setIndexCount, { ...this.target, count });
    this.indexCount = count;
  }

  private checkLive(): void {
    this.component.context.checkOpen();
    if (!this.component.meshes.has(this)) stale(`${this.owner} was removed from its scene`);
  }
}
