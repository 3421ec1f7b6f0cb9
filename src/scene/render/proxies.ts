// What the render thread knows of a scene's contents. The passes draw only these, so any component that
// can describe itself as meshes and placements is drawn without their knowing it.
import { type BindGroupHandle, type BufferHandle, t } from '../../core.js';
import type { ModelLight, ModelMaterial, Topology } from '../../model/index.js';
import { Placement } from '../animation/poser.js';
import type { Maps } from '../shaders/mesh.js';

/** A `mixed` mesh is drawn in two passes: its opaque fragments with the opaque meshes, and the others blended. */
export type AlphaMode = ModelMaterial['alphaMode'] | 'mixed';

/** Geometry with its material. Offsets are bytes. */
export interface Mesh {
  material: BindGroupHandle;
  isLit: boolean;
  maps: Maps;
  alphaMode: AlphaMode;
  doubleSided: boolean;
  topology: Topology;
  attributes: number;
  buffer: BufferHandle;
  /** In `buffer`; or for a deformed mesh, where its shape starts among its proxy's own vertices. */
  shapeOffset: number;
  surfaceOffset: number;
  indexOffset: number;
  indexFormat: 'uint16' | 'uint32';
  indexCount: number;
  /** Where its shape comes from: `buffer`, each proxy's own vertices, or `buffer` through the skinning shader. */
  shape: 'shared' | 'own' | 'shader';
  /** Which mesh of the skin source it is, for the skinning shader. */
  deformer: number;
}

export const meshType = t.struct({
  material: t.bindGroup,
  isLit: t.bool,
  maps: t.enum('none', 'base', 'all'),
  alphaMode: t.enum('opaque', 'mask', 'blend', 'mixed'),
  doubleSided: t.bool,
  topology: t.enum('triangle-list', 'line-list', 'point-list'),
  attributes: t.u32,
  buffer: t.buffer,
  shapeOffset: t.u32,
  surfaceOffset: t.u32,
  indexOffset: t.u32,
  indexFormat: t.enum('uint16', 'uint32'),
  indexCount: t.u32,
  shape: t.enum('shared', 'own', 'shader'),
  deformer: t.u32,
});

export interface RankedMesh extends Mesh {
  /** Equal for meshes that can share a pipeline. */
  readonly state: number;
  /** Drawing in this order changes the least state. */
  readonly rank: number;
}

/** A light without its place. It shines along -Z. */
export type PunctualLight = Omit<ModelLight, 'name' | 'color'> & { readonly color: ArrayLike<number> };

export const lightFields = {
  kind: t.enum('directional', 'point', 'spot'),
  color: t.vec3,
  intensity: t.f64,
  range: t.f64,
  innerConeAngle: t.f64,
  outerConeAngle: t.f64,
};

export interface ModelProxy {
  /** The mesh of each part. */
  readonly parts: readonly RankedMesh[];
  /** 3 floats for each part, unless all are white. */
  readonly colors: Float32Array | undefined;
  /** Their placements follow the parts'. */
  readonly lights: readonly PunctualLight[];
}

/** Vertices that belong to one proxy. Read only while the scene is drawn, when every pipe has stopped. */
export interface OwnVertices {
  /** For a mesh whose shape is `own`: the vertices, with `offset` in bytes. */
  readonly buffer: BufferHandle;
  /** For `shader`: the skin source and poses, with `offset` the start of this proxy's pose. */
  readonly group?: BindGroupHandle;
  readonly offset: number;
}

/** How `InstanceProxy.state` is laid out. */
export const ProxyState = { tint: 0, castsShadows: 3, placements: 4 } as const;

export class InstanceProxy {
  readonly model: ModelProxy;
  readonly state: Float64Array;
  vertices: OwnVertices | undefined;

  constructor(model: ModelProxy) {
    this.model = model;
    this.state = new Float64Array(placementOf(model.parts.length + model.lights.length));
  }
}

/** By the ids that the game thread gave them. */
export type Proxies = readonly (InstanceProxy | undefined)[];

/** Where a part's placement starts in its proxy's state. */
export function placementOf(part: number): number {
  return ProxyState.placements + part * Placement.length;
}
