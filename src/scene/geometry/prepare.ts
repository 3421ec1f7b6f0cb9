// Turns a model's primitives into the vertex streams that are drawn, and says where each is placed.

import {
  type Bounds,
  type Model,
  type ModelMaterial,
  type ModelPrimitive,
  memoize,
  type Vector3,
} from '../../model/index.js';
import { Extent } from '../affine.js';
import { Attribute, SHAPE_STREAM, strideOf, surfaceArrays, surfaceAttributes } from './attributes.js';
import { groupByInfluences } from './influences.js';
import { checkUvSets } from './uv-sets.js';
import { weld } from './weld.js';

export interface Geometry {
  /** Welded and reordered, if it is deformed. */
  readonly primitive: ModelPrimitive;
  readonly attributes: number;
  /** What was subtracted from the positions in `shape`. */
  readonly origin: Vector3;
  readonly shape: Float32Array;
  /** Floats for each vertex of `shape`. */
  readonly stride: number;
  readonly surface: Float32Array;
}

/** A geometry that each instance skins or morphs for itself. */
export interface Deformer {
  /** Among the model's deformers, and so among the meshes of its skin source. */
  readonly index: number;
  readonly node: number;
  readonly geometry: Geometry;
  readonly skin: number | undefined;
  /** Where its vertices start among the instance's deformed floats. */
  readonly output: number;
}

/** One primitive in one place: the unit of culling and sorting. */
export interface Part {
  readonly node: number;
  readonly geometry: Geometry;
  /** Which of the node's `instances` it is. */
  readonly copy: number | undefined;
  readonly deformer: Deformer | undefined;
}

export interface PreparedModel {
  readonly model: Model;
  readonly parts: readonly Part[];
  readonly deformers: readonly Deformer[];
  readonly deformedFloats: number;
  /** The origin of every geometry that has joints. */
  readonly skinOrigin: Vector3;
  readonly lightNodes: readonly number[];
}

/** Small meshes far from their own origin would lose digits in the vertex shader, so they are moved to it. */
function originFor({ min, max }: Bounds): Vector3 {
  const center: Vector3 = [(min[0] + max[0]) / 2, (min[1] + max[1]) / 2, (min[2] + max[2]) / 2];
  const size = Math.hypot(max[0] - min[0], max[1] - min[1], max[2] - min[2]);
  return Math.hypot(...center) > 256 * size ? center : [0, 0, 0];
}

function interleave(vertexCount: number, attributes: readonly (Float32Array | undefined)[]): Float32Array {
  const present = attributes.filter((values) => values !== undefined);
  const stride = present.reduce((sum, values) => sum + values.length / vertexCount, 0);
  const stream = new Float32Array(vertexCount * stride);
  let offset = 0;
  for (const values of present) {
    const width = values.length / vertexCount;
    for (let vertex = 0; vertex < vertexCount; vertex++) {
      for (let i = 0; i < width; i++) stream[vertex * stride + offset + i] = values[vertex * width + i];
    }
    offset += width;
  }
  return stream;
}

function prepareGeometry(model: Model, source: ModelPrimitive, skinOrigin: Vector3): Geometry {
  const hasJoints = source.jointSets.length > 0;
  const isLoose = source.vertexCount > source.indices.length / 2;
  const welded = isLoose && (hasJoints || source.targets.length > 0) ? weld(source) : source;
  const primitive = hasJoints ? groupByInfluences(welded) : welded;
  return toStreams(model, primitive, hasJoints ? skinOrigin : originFor(primitive.bounds));
}

function needsTangents({ normalMap, clearcoatNormalMap, anisotropy }: ModelMaterial): boolean {
  return (normalMap ?? clearcoatNormalMap ?? anisotropy) !== undefined;
}

export function toStreams(model: Model, primitive: ModelPrimitive, origin: Vector3): Geometry {
  const { vertexCount, normals } = primitive;
  const materials = [primitive.material, ...(primitive.variantMaterials ?? [])];
  const tangents =
    normals && materials.some((index) => needsTangents(model.materials[index]))
      ? primitive.tangents
      : undefined;
  const attributes =
    (normals ? Attribute.normal : 0) | (tangents ? Attribute.tangent : 0) | surfaceAttributes(primitive);
  const stride = strideOf(SHAPE_STREAM, attributes);
  const shape = interleave(vertexCount, [primitive.positions, normals, tangents]);
  for (let at = 0; at < shape.length; at += stride) {
    for (let axis = 0; axis < 3; axis++) shape[at + axis] -= origin[axis];
  }
  const surface = interleave(vertexCount, surfaceArrays(primitive));
  return { primitive, attributes, origin, shape, stride, surface };
}

function findSkinOrigin(model: Model): Vector3 {
  const extent = new Extent();
  for (const { jointSets, bounds } of model.meshes.flatMap((mesh) => mesh.primitives)) {
    if (jointSets.length === 0) continue;
    extent.addPoint(Float64Array.from(bounds.min), 0);
    extent.addPoint(Float64Array.from(bounds.max), 0);
  }
  const bounds = extent.toBounds();
  return bounds ? originFor(bounds) : [0, 0, 0];
}

export function countParts({ nodes, meshes }: Model): number {
  let count = 0;
  for (const { mesh, instances } of nodes) {
    if (mesh !== undefined) count += meshes[mesh].primitives.length * (instances ? instances.length / 16 : 1);
  }
  return count;
}

export function prepareModel(model: Model): PreparedModel {
  checkUvSets(model);
  const skinOrigin = findSkinOrigin(model);
  const geometryOf = memoize((primitive: ModelPrimitive) => prepareGeometry(model, primitive, skinOrigin));
  const parts: Part[] = [];
  const deformers: Deformer[] = [];
  const lightNodes: number[] = [];
  let deformedFloats = 0;
  model.nodes.forEach(({ mesh, skin: nodeSkin, instances, light }, node) => {
    if (light !== undefined) lightNodes.push(node);
    if (mesh === undefined) return;
    for (const primitive of model.meshes[mesh].primitives) {
      const geometry = geometryOf(primitive);
      const skin = primitive.jointSets.length > 0 ? nodeSkin : undefined;
      let deformer: Deformer | undefined;
      if (skin !== undefined || primitive.targets.length > 0) {
        deformer = { index: deformers.length, node, geometry, skin, output: deformedFloats };
        deformers.push(deformer);
        deformedFloats += geometry.shape.length;
      }
      if (!instances) parts.push({ node, geometry, copy: undefined, deformer });
      else
        for (let copy = 0; copy < instances.length / 16; copy++)
          parts.push({ node, geometry, copy, deformer });
    }
  });
  return { model, parts, deformers, deformedFloats, skinOrigin, lightNodes };
}
