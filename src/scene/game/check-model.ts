// The kernels trust a model's indices, and a wrong one would have them write outside their memory. The loader checks
// its own models, but a program may build one by hand.
import { quote, RenderpipeError } from '../../core.js';
import {
  type Model,
  type ModelPrimitive,
  memoize,
  NO_PARENT,
  type PropertyChannel,
  TARGET_ATTRIBUTES,
  TARGET_WIDTHS,
} from '../../model/index.js';
import { widthOf } from '../animation/properties.js';
import { MAPS } from '../materials/standard.js';

const isIndex = (index: number, length: number): boolean =>
  Number.isInteger(index) && index >= 0 && index < length;

function problemWithPrimitive(
  primitive: ModelPrimitive,
  { materials, variants = [] }: Model,
): string | undefined {
  const { vertexCount, indices, positions, normals, tangents, colors, uvs, jointSets, targets } = primitive;
  const fits = (values: ArrayLike<number> | undefined, width: number, count = vertexCount): boolean =>
    values === undefined || values.length === count * width;
  const hasShape = fits(positions ?? [], 3) && fits(normals, 3) && fits(tangents, 4);
  if (!hasShape || !fits(colors, 4) || !uvs.every((set) => fits(set, 2)))
    return 'an attribute of the wrong length';
  for (let i = 0; i < indices.length; i++)
    if (indices[i] >= vertexCount) return 'an index that names no vertex';
  const { material, variantMaterials } = primitive;
  if (![material, ...(variantMaterials ?? [])].every((each) => isIndex(each, materials.length)))
    return 'no such material';
  if (variantMaterials && variantMaterials.length !== variants.length)
    return 'variantMaterials that are not one for each variant';
  if (!jointSets.every(({ joints, weights }) => fits(joints, 4) && fits(weights, 4)))
    return 'joints of the wrong length';
  for (const target of targets) {
    if (target.vertices?.some((vertex) => vertex >= vertexCount))
      return 'a morph target that names no vertex';
    if (!TARGET_ATTRIBUTES.every((name) => fits(target[name], TARGET_WIDTHS[name], target.vertices?.length)))
      return 'a morph target of the wrong length';
  }
}

function lastJointOf({ jointSets }: ModelPrimitive): number {
  let last = -1;
  for (const { joints, weights } of jointSets) {
    for (let i = 0; i < joints.length; i++) if (weights[i] !== 0 && joints[i] > last) last = joints[i];
  }
  return last;
}

function problemWithProperty(
  channel: PropertyChannel,
  model: Model,
  areFinite: (numbers: Float32Array) => boolean,
): string | undefined {
  const { target, index, property, interpolation, times, values } = channel;
  const width = widthOf(channel);
  if (width === undefined)
    return `drives ${quote(String(property))} of ${quote(String(target))}, which no clip can`;
  if (!isIndex(index, model[target].length)) return `drives ${target}[${index}], which the model lacks`;
  if (target === 'cameras' && !(property in model.cameras[index]))
    return `drives a ${property} that its camera lacks`;
  if (!(times?.length > 0 && values?.length === times.length * width * (interpolation === 'cubic' ? 3 : 1)))
    return `has a channel of ${property} without ${width} ${width === 1 ? 'number' : 'numbers'} for each key`;
  if (!areFinite(times) || !areFinite(values))
    return `has a channel of ${property} with a number that is not finite`;
}

function* problemsWith(model: Model): Generator<string> {
  const { nodes, meshes, materials, images, skins, clips, lights, variants = [] } = model;
  if (!Array.isArray(variants) || variants.some((name) => typeof name !== 'string'))
    yield 'its variants are not an array of names';
  for (const [index, material] of materials.entries()) {
    if (material.baseColor?.length !== 4 || material.emissive?.length !== 3)
      yield `material ${index} has a colour of the wrong length`;
    for (const name of MAPS)
      if (material[name] && !isIndex(material[name].image, images.length))
        yield `material ${index} has no such ${name}`;
  }
  const lastJoints = meshes.map(({ primitives }) =>
    primitives.reduce((last, each) => Math.max(last, lastJointOf(each)), -1),
  );
  for (const [index, { primitives }] of meshes.entries()) {
    for (const problem of primitives.map((each) => problemWithPrimitive(each, model)))
      if (problem) yield `mesh ${index} has ${problem}`;
  }
  for (const [index, { joints, inverseBindMatrices }] of skins.entries()) {
    if (!joints.every((node) => node < nodes.length)) yield `skin ${index} has a joint that is no node`;
    if (!(inverseBindMatrices?.length >= joints.length * 16))
      yield `skin ${index} has too few inverse bind matrices`;
  }
  for (const [index, { parent, mesh, skin, weights, light, camera, visible }] of nodes.entries()) {
    if (parent !== NO_PARENT && !isIndex(parent, index)) yield `node ${index} comes before its parent`;
    if (light !== undefined && !isIndex(light, lights.length)) yield `node ${index} has no such light`;
    if (camera !== undefined && !isIndex(camera, model.cameras.length))
      yield `node ${index} has no such camera`;
    if (visible !== undefined && typeof visible !== 'boolean')
      yield `node ${index} has a \`visible\` that is not true or false`;
    if (mesh === undefined) continue;
    if (!isIndex(mesh, meshes.length)) yield `node ${index} has no such mesh`;
    if (meshes[mesh].primitives.some(({ targets }) => targets.length > (weights?.length ?? 0)))
      yield `node ${index} has fewer weights than its mesh has morph targets`;
    if (skin === undefined) continue;
    if (!isIndex(skin, skins.length)) yield `node ${index} has no such skin`;
    if (Math.max(lastJoints[mesh], 0) >= skins[skin].joints.length)
      yield `node ${index} has a mesh with more joints than its skin`;
  }
  // Any number of channels may share their keys.
  const areFinite = memoize((numbers: Float32Array) => numbers.every(Number.isFinite));
  for (const [index, { channels, properties = [] }] of clips.entries()) {
    for (const problem of properties.map((each) => problemWithProperty(each, model, areFinite)))
      if (problem) yield `clip ${index} ${problem}`;
    for (const { node, path, interpolation, times, values } of channels) {
      if (!isIndex(node, nodes.length)) yield `clip ${index} drives no such node`;
      const width = { translation: 3, rotation: 4, scale: 3, weights: nodes[node].weights?.length ?? 0 }[
        path
      ];
      if (
        times.length === 0 ||
        !(values.length >= times.length * width * (interpolation === 'cubic' ? 3 : 1))
      )
        yield `clip ${index} has a channel with too few keys or values`;
    }
  }
}

export function checkModel(model: Model): void {
  const [problem] = problemsWith(model);
  if (problem === undefined) return;
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    `${quote(model.name)} is not a valid model: ${problem}. Correct it, or pass what \`loadModel\` returns.`,
  );
}
