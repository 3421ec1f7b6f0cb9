// Checks a pipeline against its shaders and the device's limits. A driver trusts that they fit, and may crash if not.
import { quote, RenderpipeError } from '../../../base/errors.js';
import {
  type DescriptionOf,
  describe,
  type LayoutEntry,
  nameOf,
  type ShaderLimits,
  ShaderStage,
  textureFormats,
} from '../../../rhi/driver/index.js';
import type { DeviceProperties } from '../gpu.js';
import { limitsOf } from '../limits.js';
import type { EntryPoint, Scalar, ShaderBinding } from './reflect.js';

/** Vulkan states no limit, and SwiftShader ends the process at twice this. WGSL promises 16 kB. */
const MAX_INVOCATION_BYTES = 65_536;
/** Thirty functions that each call the next twice would have a driver take all memory. */
const MAX_INSTRUCTIONS = 500_000;

const stageFlags = {
  vertex: ShaderStage.VERTEX,
  fragment: ShaderStage.FRAGMENT,
  compute: ShaderStage.COMPUTE,
};

function about(resource: number, { stage, name }: EntryPoint): string {
  return `in ${nameOf(resource)}, ${stage} entry point ${quote(name)}`;
}

function mismatch(pipeline: number, entry: EntryPoint, problem: string): RenderpipeError {
  return new RenderpipeError('RP_BAD_SHADER', `${about(pipeline, entry)} ${problem}`);
}

export function unsupported(resource: number, entry: EntryPoint, problem: string): RenderpipeError {
  return new RenderpipeError('RP_UNSUPPORTED', `${about(resource, entry)} ${problem}`);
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

export function checkBindings(pipeline: number, layout: readonly number[], entry: EntryPoint): void {
  const { stage } = entry;
  if (entry.usesPushConstants)
    throw mismatch(pipeline, entry, 'uses push constants, which no layout provides. Use a uniform buffer.');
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
    if (used.writable && given.buffer?.type === 'read-only-storage')
      throw refuse("and may write it. Give it the type 'storage' in the layout.");
    if (used.writable && given.storageTexture?.access === 'read-only')
      throw refuse("and may write it. Give it the access 'write-only' or 'read-write' in the layout.");
    if (used.format && used.format !== given.storageTexture?.format)
      throw refuse(`as ${used.format}, where the layout has ${given.storageTexture?.format}.`);
  }
}

export function checkLocations(
  pipeline: number,
  description: DescriptionOf<'renderPipeline'>,
  vertex: EntryPoint,
  fragment: EntryPoint | undefined,
): void {
  const attributes = description.vertex.buffers.flatMap((buffer) => buffer?.attributes ?? []);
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
  for (const [location, target] of description.targets.entries()) {
    if (target === null) continue;
    const { format, writeMask } = target;
    const scalar = scalarOf(textureFormats[format].sampleType);
    if (writeMask === 0 || fragment.outputs.get(location) === scalar) continue;
    throw mismatch(
      pipeline,
      fragment,
      `must write ${scalar} at @location(${location}) for its ${format} target.`,
    );
  }
}

export function checkLocationLimits(shader: number, entry: EntryPoint, { limits }: DeviceProperties): void {
  const [inputs, outputs] = {
    vertex: [limits.maxVertexInputAttributes, limits.maxVertexOutputComponents / 4],
    fragment: [limits.maxFragmentInputComponents / 4, limits.maxFragmentOutputAttachments],
    compute: [0, 0],
  }[entry.stage];
  for (const [locations, count] of [
    [entry.inputs, inputs],
    [entry.outputs, outputs],
  ] as const) {
    const last = Math.max(...locations.keys());
    if (last >= count)
      throw unsupported(
        shader,
        entry,
        `uses @location(${last}). The device allows up to ${count - 1} there.`,
      );
  }
}

/** Those that the pipeline was created under. */
function limitsFor(pipeline: number, properties: DeviceProperties): ShaderLimits {
  return describe(pipeline, 'computePipeline').limits ?? limitsOf(properties);
}

export function checkLimits(pipeline: number, entry: EntryPoint, properties: DeviceProperties): void {
  const limits = limitsFor(pipeline, properties);
  const { workgroupSize: size, workgroupBytes, invocationBytes, instructions } = entry;
  const largest = [
    limits.maxComputeWorkgroupSizeX,
    limits.maxComputeWorkgroupSizeY,
    limits.maxComputeWorkgroupSizeZ,
  ];
  const most = limits.maxComputeInvocationsPerWorkgroup;
  const refuse = (problem: string) => unsupported(pipeline, entry, problem);
  if (size.some((length, axis) => length > largest[axis]) || size.reduce((a, b) => a * b, 1) > most)
    throw refuse(
      `has workgroups of ${size.join('x')}. The device allows ${largest.join('x')}, and ${most} in all.`,
    );
  if (workgroupBytes > limits.maxComputeWorkgroupStorageSize)
    throw refuse(
      `has ${workgroupBytes} bytes of workgroup variables. The device allows ${limits.maxComputeWorkgroupStorageSize}.`,
    );
  if (invocationBytes > MAX_INVOCATION_BYTES)
    throw refuse(
      `has ${invocationBytes} bytes of private and function variables. The limit is ${MAX_INVOCATION_BYTES}: keep large arrays in a buffer.`,
    );
  if (instructions > MAX_INSTRUCTIONS)
    throw refuse(
      `has ${instructions} instructions with its calls inlined. The limit is ${MAX_INSTRUCTIONS}: repeat work in loops.`,
    );
}

export function checkBindingCounts(
  pipeline: number,
  layout: readonly number[],
  properties: DeviceProperties,
): void {
  const limits = limitsFor(pipeline, properties);
  const entries = layout.flatMap((group) => describe(group, 'bindGroupLayout').entries);
  const allowed = {
    'uniform buffer': limits.maxUniformBuffersPerShaderStage,
    'storage buffer': limits.maxStorageBuffersPerShaderStage,
    sampler: limits.maxSamplersPerShaderStage,
    texture: limits.maxSampledTexturesPerShaderStage,
    'storage texture': limits.maxStorageTexturesPerShaderStage,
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
