import {
  boundsOf,
  dropUnusedVertices,
  type JointSet,
  type ModelMesh,
  type ModelPrimitive,
  type PrimitiveGeometry,
  type TargetAttribute,
  UV_NAMES,
} from '../model/index.js';
import type { Accessors } from './accessors.js';
import type { DrawnElements } from './drawn-elements.js';
import type { DracoStreams } from './extensions/draco-mesh-compression.js';
import { readVariantMaterials } from './extensions/materials-variants.js';
import { damaged, describe } from './faults.js';
import { type Budget, LIMITS } from './limits.js';
import type { Materials, MaterialUse } from './materials.js';
import type { Gltf, GltfAccessor, GltfPrimitive } from './schema.js';
import { uvsInFrame } from './tangent-frames.js';
import { withTangents } from './tangents.js';
import { readTarget, type TargetSource, targetCount } from './targets.js';
import { toListTopology } from './topology.js';
import type { Warnings } from './warnings.js';

const MAX_JOINT = LIMITS.jointsInSkin - 1;

export interface MeshSources {
  readonly gltf: Gltf;
  readonly accessors: Accessors;
  readonly draco: DracoStreams;
  readonly drawn: DrawnElements;
  /** Is spent on the bytes of vertices that are split for their tangents. Without it, no tangents are made. */
  readonly splits: Budget | undefined;
  readonly variantTables: Budget;
  readonly materials: Materials;
  readonly warnings: Warnings;
}

export async function readMesh(sources: MeshSources, index: number): Promise<ModelMesh> {
  const mesh = sources.gltf.meshes[index];
  const targets = targetCount(mesh);
  const primitives: ModelPrimitive[] = [];
  for (const [number, primitive] of mesh.primitives.entries()) {
    const owner = `primitive ${number} of ${describe('mesh', index, mesh)}`;
    const inVariants = readVariantMaterials(sources.gltf, primitive, sources.variantTables, owner);
    const use = sources.materials.use([primitive.material, ...inVariants], owner);
    const unpacked = await sources.draco.unpack(primitive, owner);
    const { POSITION } = unpacked.attributes;
    if (POSITION !== undefined)
      sources.drawn.add(index, unpacked.mode, sources.accessors.length(unpacked.indices ?? POSITION));
    let geometry = readGeometry(sources.accessors, unpacked, use, targets, owner);
    if (!geometry) {
      sources.warnings.add(
        'RP_PRIMITIVE_SKIPPED',
        'some primitives have no positions or no whole element, and are skipped.',
      );
      continue;
    }
    const { normals, tangents, topology, uvs } = geometry;
    const frame = use.tangentFrame;
    if (sources.splits && topology === 'triangle-list' && normals && !tangents && frame && uvs[frame.uvSet])
      geometry = await withTangents(geometry, normals, uvsInFrame(uvs[frame.uvSet], frame), sources.splits);
    const [material, ...variantMaterials] = use.indices;
    primitives.push({
      ...geometry,
      material,
      ...(variantMaterials.length > 0 && { variantMaterials }),
      bounds: boundsOf(geometry.positions),
    });
  }
  const targetNames = mesh.extras?.targetNames.slice(0, targets);
  return { name: mesh.name, primitives, ...(targetNames && { targetNames }) };
}

function readGeometry(
  accessors: Accessors,
  primitive: GltfPrimitive,
  { uvLayout, sampledUvSets }: MaterialUse,
  targets: number,
  owner: string,
): PrimitiveGeometry | undefined {
  const { attributes } = primitive;
  if (attributes.POSITION === undefined) return undefined;
  const positions = accessors.floats(attributes.POSITION, 'VEC3', `POSITION of ${owner}`);
  const vertexCount = positions.length / 3;
  const { topology, indices } = toListTopology(
    primitive.mode,
    readIndices(accessors, primitive, vertexCount, owner),
  );
  if (indices.length === 0) return undefined;

  /** The accessor of an attribute, once it is known to have an element for each vertex. */
  const find = (name: string, type: GltfAccessor['type'], from = attributes, part = owner) => {
    if (from[name] === undefined) return undefined;
    const use = `${name} of ${part}`;
    const count = accessors.count(from[name], type, use);
    if (count === vertexCount) return from[name];
    throw damaged(`${use} has ${count} elements for ${vertexCount} vertices`);
  };
  const read = (name: string, type: GltfAccessor['type']) => {
    const source = find(name, type);
    return source === undefined ? undefined : accessors.floatsWithoutNaN(source, type, `${name} of ${owner}`);
  };
  const isVec3 = (name: string, from = attributes) =>
    from[name] !== undefined && accessors.type(from[name], owner) === 'VEC3';

  const normals = read('NORMAL', 'VEC3');
  // Flat normals would not match the file's tangents, and those with no handedness are better made again.
  const tangents = normals && !isVec3('TANGENT') ? read('TANGENT', 'VEC4') : undefined;
  const uvs = uvLayout.map((set, place) => {
    const name = `TEXCOORD_${set}`;
    // Exporters keep data of their own in the later sets, so one that no map samples may be anything.
    if (place >= 2 && !sampledUvSets.has(place) && !accessors.holds(attributes[name], 'VEC2', vertexCount))
      return undefined;
    // Converters pass on the third texture coordinate of other formats.
    return isVec3(name) ? read(name, 'VEC3')?.filter((_, i) => i % 3 < 2) : read(name, 'VEC2');
  });
  const hasRgb = isVec3('COLOR_0');

  const jointSets: JointSet[] = [];
  for (let set = 0; attributes[`JOINTS_${set}`] !== undefined; set++) {
    const use = `JOINTS_${set} of ${owner}`;
    const joints = accessors.joints(find(`JOINTS_${set}`, 'VEC4') as number, use);
    const weights = read(`WEIGHTS_${set}`, 'VEC4');
    if (!weights) throw damaged(`${use} has no WEIGHTS_${set}`);
    // Clamped, not wrapped, so that a wild joint is still found to be past its skin.
    const narrow = joints instanceof Uint32Array ? joints.map((joint) => Math.min(joint, MAX_JOINT)) : joints;
    jointSets.push({ joints: narrow instanceof Uint16Array ? narrow : new Uint16Array(narrow), weights });
  }

  const morphable: [TargetAttribute, string, GltfAccessor['type']][] = [['positions', 'POSITION', 'VEC3']];
  if (normals) morphable.push(['normals', 'NORMAL', 'VEC3']);
  if (tangents) morphable.push(['tangents', 'TANGENT', 'VEC3']);
  for (const [place, name] of UV_NAMES.entries())
    if (uvs[place]) morphable.push([name, `TEXCOORD_${uvLayout[place]}`, 'VEC2']);
  if (attributes.COLOR_0 !== undefined) morphable.push(['colors', 'COLOR_0', 'VEC4']);

  const whole: PrimitiveGeometry = {
    topology,
    vertexCount,
    indices,
    positions,
    normals,
    tangents,
    uvs: uvs.slice(0, uvs.findLastIndex(Boolean) + 1).map((set) => set ?? new Float32Array(2 * vertexCount)),
    colors: read('COLOR_0', hasRgb ? 'VEC3' : 'VEC4'),
    jointSets,
    targets: Array.from({ length: targets }, (_, target) => {
      const part = `morph target ${target} of ${owner}`;
      const from = primitive.targets[target] ?? {};
      const sources = morphable.flatMap(([attribute, name, usual]): TargetSource[] => {
        const type = isVec3(name, from) ? 'VEC3' : usual;
        const accessor = find(name, type, from, part);
        return accessor === undefined ? [] : [{ attribute, accessor, type }];
      });
      return readTarget(accessors, sources, vertexCount, part);
    }),
  };
  const geometry = dropUnusedVertices(whole);
  return {
    ...geometry,
    colors: geometry.colors && hasRgb ? withOpaqueAlpha(geometry.colors) : geometry.colors,
    jointSets: normalizeWeights(geometry.jointSets),
  };
}

function readIndices(
  accessors: Accessors,
  primitive: GltfPrimitive,
  vertexCount: number,
  owner: string,
): Uint32Array {
  if (primitive.indices === undefined) return new Uint32Array(vertexCount).map((_, vertex) => vertex);
  const stored = accessors.unsigned(primitive.indices, 'SCALAR', `the index list of ${owner}`);
  const order = stored instanceof Uint32Array ? stored : new Uint32Array(stored);
  const stray = order.find((vertex) => vertex >= vertexCount);
  if (stray !== undefined) throw damaged(`${owner} has the index ${stray}, past its ${vertexCount} vertices`);
  return order;
}

function withOpaqueAlpha(rgb: Float32Array): Float32Array {
  return new Float32Array((rgb.length / 3) * 4).map((_, i) => (i % 4 === 3 ? 1 : rgb[i - (i >> 2)]));
}

/** Makes each vertex's weights add up to 1. An unweighted joint becomes 0, since exporters leave junk there. */
function normalizeWeights(stored: readonly JointSet[]): JointSet[] {
  const sets = stored.map(({ joints, weights }) => ({
    joints: joints.slice(),
    weights: weights.map((weight) => Math.max(weight, 0)),
  }));
  const length = sets[0]?.weights.length ?? 0;
  for (let first = 0; first < length; first += 4) {
    let total = 0;
    for (const { weights } of sets) {
      for (let i = first; i < first + 4; i++) total += weights[i];
    }
    if (total === 0) total = sets[0].weights[first] = 1;
    for (const { joints, weights } of sets) {
      for (let i = first; i < first + 4; i++) {
        weights[i] /= total;
        if (weights[i] === 0) joints[i] = 0;
      }
    }
  }
  return sets;
}
