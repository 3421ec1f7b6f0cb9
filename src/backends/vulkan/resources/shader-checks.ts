// A driver trusts that a pipeline gives its shaders what they read, and may crash when it does not.
import { quote, RenderpipeError } from '../../../base/errors.js';
import {
  type DescriptionOf,
  describe,
  type LayoutEntry,
  nameOf,
  ShaderStage,
  textureFormats,
} from '../../../rhi/driver/index.js';
import type { DeviceFacts } from '../gpu.js';
import type { EntryPoint, Scalar, ShaderBinding, Stage } from './reflect.js';

/** For each shader resource. */
export type EntryPoints = ReadonlyMap<number, readonly EntryPoint[]>;

const stageFlags = {
  vertex: ShaderStage.VERTEX,
  fragment: ShaderStage.FRAGMENT,
  compute: ShaderStage.COMPUTE,
};

function mismatch(pipeline: number, entry: EntryPoint, problem: string): RenderpipeError {
  return new RenderpipeError(
    'RP_BAD_SHADER',
    `in ${nameOf(pipeline)}, ${entry.stage} entry point ${quote(entry.name)} ${problem}`,
  );
}

/** For a sample type or a vertex format. */
function scalarOf(type: string): Scalar {
  return type.startsWith('uint') ? 'uint' : type.startsWith('sint') ? 'sint' : 'float';
}

function inWords({
  kind,
  dimension,
  multisampled,
  scalar,
}: Omit<ShaderBinding, 'group' | 'binding'>): string {
  return dimension ? `${multisampled ? 'multisampled ' : ''}${dimension} ${kind} of ${scalar}` : kind;
}

function provided({
  buffer,
  texture,
  storageTexture,
}: LayoutEntry): Omit<ShaderBinding, 'group' | 'binding'> {
  if (buffer) return { kind: buffer.type === 'uniform' ? 'uniform buffer' : 'storage buffer' };
  if (texture) {
    const { viewDimension, multisampled, sampleType } = texture;
    return { kind: 'texture', dimension: viewDimension, multisampled, scalar: scalarOf(sampleType) };
  }
  if (!storageTexture) return { kind: 'sampler' };
  const scalar = scalarOf(textureFormats[storageTexture.format].sampleType);
  return { kind: 'storage texture', dimension: storageTexture.viewDimension, scalar };
}

/** Finds an entry point, and checks its bindings against the pipeline's layout. */
export function findEntryPoint(
  shaders: EntryPoints,
  pipeline: number,
  layout: readonly number[],
  stage: Stage,
  { module, entryPoint }: { module: number; entryPoint: string },
): EntryPoint {
  const candidates = (shaders.get(module) ?? []).filter((entry) => entry.stage === stage);
  const entry = candidates.find(({ name }) => name === entryPoint);
  if (!entry) {
    const names = candidates.map(({ name }) => quote(name)).join(', ') || 'none';
    throw new RenderpipeError(
      'RP_BAD_SHADER',
      `${nameOf(pipeline)} names the ${stage} entry point ${quote(entryPoint)}, but ${nameOf(module)} has ${names}.`,
    );
  }
  for (const used of entry.bindings) {
    const entries = used.group < layout.length ? describe(layout[used.group], 'bindGroupLayout').entries : [];
    const given = entries.find(({ binding }) => binding === used.binding);
    const refuse = (problem: string) =>
      mismatch(
        pipeline,
        entry,
        `uses a ${inWords(used)} at @group(${used.group}) @binding(${used.binding}), ${problem}`,
      );
    if (!given) throw refuse('which the layout lacks. Add it there.');
    if (inWords(provided(given)) !== inWords(used))
      throw refuse(`where the layout has a ${inWords(provided(given))}.`);
    if (!(given.visibility & stageFlags[stage]))
      throw refuse(`which it cannot see. Add ShaderStage.${stage.toUpperCase()} to its visibility.`);
    if (used.writable && given.buffer?.type !== 'storage')
      throw refuse("and may write it. Give it the type 'storage' in the layout.");
  }
  return entry;
}

export function checkLocations(
  pipeline: number,
  description: DescriptionOf<'renderPipeline'>,
  vertex: EntryPoint,
  fragment: EntryPoint | null,
): void {
  const attributes = description.vertex.buffers.flatMap((buffer) => buffer.attributes);
  for (const [location, scalar] of vertex.inputs) {
    const attribute = attributes.find(({ shaderLocation }) => shaderLocation === location);
    if (attribute && scalarOf(attribute.format) === scalar) continue;
    throw mismatch(
      pipeline,
      vertex,
      `reads ${scalar} at @location(${location}). Give it a vertex attribute of that kind.`,
    );
  }
  if (!fragment) return;
  for (const [location, scalar] of fragment.inputs) {
    if (vertex.outputs.get(location) === scalar) continue;
    throw mismatch(
      pipeline,
      fragment,
      `reads ${scalar} at @location(${location}), which the vertex stage does not write.`,
    );
  }
  for (const [location, { format, writeMask }] of description.targets.entries()) {
    const scalar = scalarOf(textureFormats[format].sampleType);
    if (writeMask === 0 || fragment.outputs.get(location) === scalar) continue;
    throw mismatch(
      pipeline,
      fragment,
      `must write ${scalar} at @location(${location}) for its ${format} target.`,
    );
  }
}

export function checkWorkgroup(pipeline: number, entry: EntryPoint, { limits }: DeviceFacts): void {
  const size = entry.workgroupSize;
  const { maxComputeWorkGroupSize: largest, maxComputeWorkGroupInvocations: most } = limits;
  if (size.every((length, axis) => length <= largest[axis]) && size.reduce((a, b) => a * b, 1) <= most)
    return;
  throw new RenderpipeError(
    'RP_UNSUPPORTED',
    `${nameOf(pipeline)} has workgroups of ${size.join('x')}. The device allows ${largest.join('x')}, and ${most} in all.`,
  );
}

export function checkBindingCounts(
  pipeline: number,
  layout: readonly number[],
  { limits }: DeviceFacts,
): void {
  const entries = layout.flatMap((group) => describe(group, 'bindGroupLayout').entries);
  const allowed = {
    'uniform buffer': limits.maxPerStageDescriptorUniformBuffers,
    'storage buffer': limits.maxPerStageDescriptorStorageBuffers,
    sampler: limits.maxPerStageDescriptorSamplers,
    texture: limits.maxPerStageDescriptorSampledImages,
    'storage texture': limits.maxPerStageDescriptorStorageImages,
  };
  for (const [stage, flag] of Object.entries(stageFlags)) {
    for (const [kind, most] of Object.entries(allowed)) {
      const count = entries.filter(
        (entry) => entry.visibility & flag && provided(entry).kind === kind,
      ).length;
      if (count <= most) continue;
      throw new RenderpipeError(
        'RP_UNSUPPORTED',
        `the ${stage} stage of ${nameOf(pipeline)} can see ${count} ${kind}s. The device allows ${most}.`,
      );
    }
  }
}
