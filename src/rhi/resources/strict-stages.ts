// The rules of WebGPU on how a pipeline fits its shaders that Vulkan does not need. `device.restrict` turns them on.
import { quote } from '../../base/errors.js';
import type { LayoutEntry, RenderPipelineDescription } from '../driver/pipeline-descriptions.js';
import { textureFormats } from '../formats.js';
import { bindingsOf, type UsedBinding } from '../wgsl/bindings.js';
import type { Declaration } from '../wgsl/declarations.js';
import { unlessFaulty, WgslFault } from '../wgsl/fault.js';
import type { ModuleScope, StageName } from '../wgsl/module-scope.js';
import { sampledBy } from '../wgsl/sampling.js';
import { interfaceOf, type Varyings } from '../wgsl/stage-interface.js';

export interface ReadStage {
  readonly name: StageName;
  readonly scope: ModuleScope;
  readonly entryPoint: Declaration;
}

export type Outputs = Pick<
  RenderPipelineDescription,
  'primitive' | 'targets' | 'depthStencil' | 'multisample'
>;

const NO_VARYINGS: Varyings = { locations: new Map(), builtins: new Set() };

/** The bindings that a stage uses, each with the layout's entry. The back end reports one that has none. */
export function boundBy(
  { scope, entryPoint }: ReadStage,
  layout: readonly (readonly LayoutEntry[])[],
): { used: UsedBinding; given: LayoutEntry }[] {
  return (unlessFaulty(() => bindingsOf(scope, entryPoint)) ?? []).flatMap((used) => {
    const given = layout[used.group]?.find(({ binding }) => binding === used.binding);
    return given === undefined ? [] : { used, given };
  });
}

export function checkBindingTypes(stage: ReadStage, layout: readonly (readonly LayoutEntry[])[]): void {
  const { scope, entryPoint } = stage;
  const bound = boundBy(stage, layout);
  const hasSampler = (type: string): boolean => bound.some(({ given }) => given.sampler?.type === type);
  for (const { used, given } of bound) {
    const { sampler, texture, storageTexture } = used.layout;
    const stated = given.sampler?.type ?? given.texture?.sampleType ?? given.storageTexture?.access;
    const isMismatch =
      (sampler && (sampler.type === 'comparison') !== (stated === 'comparison')) ||
      (texture && (texture.sampleType === 'depth') !== (stated === 'depth')) ||
      (storageTexture && (storageTexture.access === 'read-only') !== (stated === 'read-only')) ||
      (storageTexture?.access === 'read-write' && stated === 'write-only');
    if (isMismatch && stated !== undefined)
      throw new WgslFault(`the type of ${quote(used.name)} does not fit its layout's ${quote(stated)}`);
    if (!given.texture || stated === 'float') continue;
    // Which sampler goes with which texture is not known, so any that would do is enough.
    const canBeSampled = hasSampler('non-filtering') || (stated === 'depth' && hasSampler('comparison'));
    if (!canBeSampled && sampledBy(scope, entryPoint).has(scope.get(used.name) as Declaration))
      throw new WgslFault(`${quote(used.name)} is ${stated}, which needs a "non-filtering" sampler`);
  }
}

function checkVaryings(outputs: Varyings, inputs: Varyings, limit: number): void {
  for (const location of outputs.locations.keys())
    if (location >= limit)
      throw new WgslFault(`@location(${location}) is past the ${limit} of maxInterStageShaderVariables`);
  for (const [location, input] of inputs.locations) {
    const output = outputs.locations.get(location) ?? input;
    if (output.type !== input.type || output.interpolation !== input.interpolation)
      throw new WgslFault(`@location(${location}) differs in its type or interpolation. Declare both alike`);
  }
}

function checkOutputs(
  { locations, builtins }: Varyings,
  { targets, depthStencil, multisample }: Outputs,
): void {
  if (builtins.has('frag_depth') && !(depthStencil && textureFormats[depthStencil.format].depth))
    throw new WgslFault('frag_depth is written, but the pipeline has no depth format');
  if (builtins.has('sample_mask') && multisample.alphaToCoverageEnabled)
    throw new WgslFault('sample_mask cannot be written with alphaToCoverageEnabled');
  for (const [location, { components }] of locations) {
    const target = targets[location];
    if (!target) continue;
    const { srcFactor = '', dstFactor = '' } = target.blend?.color ?? {};
    const readsAlpha = `${srcFactor} ${dstFactor}`.includes('src-alpha');
    const needed = readsAlpha ? 4 : textureFormats[target.format].channels;
    if (components < needed)
      throw new WgslFault(
        `@location(${location}) has ${components} components, and its target needs ${needed}`,
      );
  }
}

export function checkInterfaces(stages: readonly ReadStage[], pipeline: Outputs, varyingLimit: number): void {
  const [vertex, fragment] = ['vertex', 'fragment'].map((name) => {
    const stage = stages.find((each) => each.name === name);
    return stage && unlessFaulty(() => interfaceOf(stage.scope, stage.entryPoint));
  });
  // The size of a point takes one.
  const most = varyingLimit - Number(pipeline.primitive.topology === 'point-list');
  if (vertex && vertex.outputs.locations.size > most)
    throw new WgslFault(
      `the vertex stage has over ${most} outputs, which is past maxInterStageShaderVariables`,
    );
  checkVaryings(vertex?.outputs ?? NO_VARYINGS, fragment?.inputs ?? NO_VARYINGS, varyingLimit);
  checkOutputs(fragment?.outputs ?? NO_VARYINGS, pipeline);
}
