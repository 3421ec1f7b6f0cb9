// What the render thread knows of a scene's contents. The passes draw only these, so any component that
// can describe itself as meshes and rows is drawn without their knowing it.
import { type BindGroupHandle, type BufferHandle, t } from '../../core.js';
import type { ModelLight, ModelMaterial, Topology } from '../../model/index.js';
import type { MaterialProxy } from '../materials/proxies.js';
import type { Records } from '../records.js';
import type { Deform } from '../shaders/mesh.js';
import type { InstancePage } from '../skeletal/pages.js';

/** A `mixed` mesh is drawn in two passes: its opaque fragments with the opaque meshes, and the others blended. */
export type AlphaMode = ModelMaterial['alphaMode'] | 'mixed';

/** Geometry with its material. Offsets are bytes. */
export interface Mesh {
  /** An index into its model's materials. */
  material: number;
  /** How it is drawn with the material that it was loaded with: see opacity.ts. */
  alphaMode: AlphaMode;
  topology: Topology;
  attributes: number;
  buffer: BufferHandle;
  shapeOffset: number;
  surfaceOffset: number;
  indexOffset: number;
  indexFormat: 'uint16' | 'uint32';
  indexCount: number;
  /** Where its shape comes from: `buffer`, a component's own buffer, or each instance's deformed vertices. */
  shape: 'shared' | 'own' | 'deformed';
  /** For a deformed one: which mesh of the skin source it is, and where it starts among an instance's floats. */
  deformer: number;
  output: number;
}

export const meshType = t.struct({
  material: t.u32,
  alphaMode: t.enum('opaque', 'mask', 'blend', 'mixed'),
  topology: t.enum('triangle-list', 'line-list', 'point-list'),
  attributes: t.u32,
  buffer: t.buffer,
  shapeOffset: t.u32,
  surfaceOffset: t.u32,
  indexOffset: t.u32,
  indexFormat: t.enum('uint16', 'uint32'),
  indexCount: t.u32,
  shape: t.enum('shared', 'own', 'deformed'),
  deformer: t.u32,
  output: t.u32,
});

/** A mesh that variants replace. `choices` has an index into the model's meshes for each variant's number. */
export interface VariedMesh {
  readonly mesh: number;
  readonly choices: Int32Array;
}

export const variedMeshType = t.struct({ mesh: t.u32, choices: t.int32Array });

/** All that a mesh's pipelines depend on. Meshes of one kind share them. */
export interface MeshKind extends Pick<Mesh, 'alphaMode' | 'topology' | 'attributes'> {
  readonly id: number;
  readonly program: MaterialProxy['program'];
  readonly isLit: boolean;
  readonly doubleSided: boolean;
}

/** When it is blended, such a mesh has its back faces drawn first. */
export const drawsTwice = ({ doubleSided, topology }: MeshKind): boolean =>
  doubleSided && topology === 'triangle-list';

/** Such a mesh shows the backdrop. */
export const isGlass = ({ isLit, program }: MeshKind): boolean =>
  isLit && program.code.lobes.includes('transmission');

export interface ProxyMesh extends Mesh {
  /** Its material when the batches were last built, and its kind with that. */
  drawn: { readonly material: MaterialProxy; readonly kind: MeshKind } | undefined;
}

/** A light without its place. It shines along -Z. */
export type PunctualLight = Omit<ModelLight, 'name' | 'color'> & { readonly color: ArrayLike<number> };

/** A light of a model. If clips animate it, `animatedAt` is its first word among an instance's `lightValues`, or else NONE. */
export type CarriedLight = PunctualLight & { readonly animatedAt: number };

export const lightFields = {
  kind: t.enum('directional', 'point', 'spot'),
  color: t.vec3,
  intensity: t.f64,
  range: t.f64,
  innerConeAngle: t.f64,
  outerConeAngle: t.f64,
};

/** Parts that are neighbours in a model's draw order, and have the same mesh. */
export interface MeshRun {
  readonly mesh: ProxyMesh;
  /** If variants replace it: the mesh for each variant's number. */
  readonly choices: readonly ProxyMesh[] | undefined;
  readonly first: number;
  count: number;
}

/** The vertices that a page or a component has for itself. Read them only while their pipe is stopped. */
export interface OwnVertices {
  /** How the vertex shader gets a deformed mesh's shape, through `group`. */
  readonly deform: Deform;
  readonly group: BindGroupHandle;
  /** A page's cache, or the shape of a component's mesh. */
  readonly buffer: BufferHandle;
}

/** The instances of a model from `slot` on. Each part in the draw order has `capacity` rows, from `row` on. */
export interface PageProxy {
  /** A component has none. */
  readonly handle?: InstancePage;
  readonly slot: number;
  readonly capacity: number;
  readonly row: number;
  readonly vertices: OwnVertices;
}

export interface ModelProxy {
  readonly meshes: readonly ProxyMesh[];
  /** The id of each material that it is drawn with, and of each that it was loaded with. */
  readonly materials: Int32Array;
  readonly loadedMaterials: Int32Array;
  readonly runs: readonly MeshRun[];
  /** Of each mesh in its skin source. */
  readonly vertexCounts: readonly number[];
  readonly lights: readonly CarriedLight[];
  /** For each slot, the `LightValues` of the lights that clips animate, which take `lightWords`. */
  readonly lightValues: Records;
  readonly lightWords: number;
  /** The number of each slot's variant, up to the last slot that ever had one: see game/variants.ts. */
  readonly variants: Records;
  /** By their slots. */
  readonly pages: PageProxy[];
}
