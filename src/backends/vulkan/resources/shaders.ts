import { quote, RenderpipeError } from '../../../base/errors.js';
import { setting } from '../../../base/settings/values.js';
import { u32 } from '../../../memory/views.js';
import { DiskCache } from '../../../platform/disk-cache.js';
import {
  type DescriptionOf,
  describe,
  nameOf,
  STAND_IN_MODULE,
  STAND_IN_WGSL,
  type StageDescription,
} from '../../../rhi/driver/index.js';
import * as VK from '../api/generated/constants.js';
import { SpirvCapability } from '../api/generated/spirv.js';
import { NULL, type Pointer } from '../api/scratch.js';
import { type Capability, type ShaderSupport, shaderSupportOf } from '../features.js';
import type { Gpu } from '../gpu.js';
import { compilerVersion } from '../shaders/naga.js';
import { Decoration, Op, readString, SpirvModule, stringOperands } from '../shaders/spirv.js';
import { needsStandardLayout } from '../shaders/standard-layout.js';
import { spreadUniformsOverLanes } from '../shaders/uniform-lanes.js';
import { dropOutputs } from '../shaders/unused-outputs.js';
import { WgslModule } from '../wgsl.js';
import { type EntryPoint, reflect, type Stage } from './reflect.js';
import type { ResourceObjects } from './resource-objects.js';
import { checkBindings, checkLimits, checkLocationLimits, unsupported } from './shader-checks.js';

interface LoadedModule {
  readonly handle: Pointer;
  /** The same, unless the driver needs its fragment shader rewritten. */
  readonly forFragments: Pointer;
  readonly entryPoints: readonly EntryPoint[];
  /** The SPIR-V of a WGSL shader, for a pipeline that needs a module with fewer outputs. */
  readonly compiled?: Uint32Array;
}

export interface PipelineStage {
  readonly entry: EntryPoint;
  readonly info: { stage: number; module: Pointer; pName: string };
}

const STAGE_BITS = {
  vertex: VK.VK_SHADER_STAGE_VERTEX_BIT,
  fragment: VK.VK_SHADER_STAGE_FRAGMENT_BIT,
  compute: VK.VK_SHADER_STAGE_COMPUTE_BIT,
};

/** What a WGSL shader says that needs each capability. */
const WGSL_NAMES: Partial<Record<Capability, string>> = {
  Float16: 'f16',
  StorageBuffer16BitAccess: 'f16',
  UniformAndStorageBuffer16BitAccess: 'f16',
  StorageInputOutput16: 'f16 at a @location',
  ClipDistance: 'clip_distances',
  Geometry: 'primitive_index',
  SampleRateShading: 'sample_index or interpolation by sample',
  DotProduct: 'dot4I8Packed and dot4U8Packed',
};

/** The shaders that exist. WGSL with overrides is compiled for each pipeline, and any other shader once. */
export class Shaders {
  private readonly gpu: Gpu;
  private readonly support: ShaderSupport;
  private readonly shaders = new Map<number, LoadedModule | WgslModule>();
  /** Opened for the first WGSL, so that a program with none leaves the disk alone. */
  private opened: { cache: DiskCache | undefined } | undefined;

  constructor(gpu: Gpu) {
    this.gpu = gpu;
    this.support = shaderSupportOf(gpu.api, gpu.properties.physical, gpu.properties.features);
  }

  /** Gives the shader's Vulkan module, or NULL where its pipelines each own one. */
  create(
    objects: ResourceObjects,
    resource: number,
    { spirv, wgsl, label }: DescriptionOf<'shader'>,
  ): Pointer {
    const source = spirv
      ? u32.slice(spirv.address, spirv.address + spirv.words)
      : this.readWgsl(wgsl as string, label);
    if (source instanceof WgslModule && source.isDeferred) {
      this.shaders.set(resource, source);
      return NULL;
    }
    const words = source instanceof WgslModule ? source.compile() : source;
    const loaded = this.load(objects, resource, words);
    this.shaders.set(resource, spirv ? loaded : { ...loaded, compiled: words });
    return loaded.handle;
  }

  delete(resource: number): void {
    this.shaders.delete(resource);
  }

  /** Finds an entry point, and checks it against the pipeline's layout and the device. */
  stage(
    objects: ResourceObjects,
    pipeline: number,
    layout: readonly number[],
    stage: Stage,
    { module, entryPoint: named, constants }: StageDescription,
    isConsumed: (location: number) => boolean = () => true,
  ): PipelineStage {
    const shader = this.sourceFor(objects, pipeline, module, constants);
    const ofStage = (loaded?: LoadedModule) =>
      loaded?.entryPoints.filter((entry) => entry.stage === stage) ?? [];
    const names =
      shader instanceof WgslModule ? shader.entryPoints(stage) : ofStage(shader).map(({ name }) => name);
    const entryPoint = named ?? (names.length === 1 ? names[0] : null);
    if (!shader || entryPoint === null || !names.includes(entryPoint)) {
      const wanted = named === null ? `no ${stage} entry point` : `the ${stage} entry point ${quote(named)}`;
      throw new RenderpipeError(
        'RP_BAD_SHADER',
        `${nameOf(pipeline)} names ${wanted}, but ${nameOf(module)} has ${names.map(quote).join(', ') || 'none'}.`,
      );
    }
    const isWanted = (entry: EntryPoint) => entry.stage === stage && entry.name === entryPoint;
    const unusedOutputs = (entry: EntryPoint) =>
      isWanted(entry) ? [...entry.outputs.keys()].filter((location) => !isConsumed(location)) : [];
    let loaded = shader;
    if (loaded instanceof WgslModule)
      loaded = this.load(objects, module, loaded.compile({ entryPoint, constants }), unusedOutputs);
    else if (loaded.compiled && loaded.entryPoints.flatMap(unusedOutputs).length > 0)
      loaded = this.load(objects, module, loaded.compiled, unusedOutputs);
    const entry = loaded.entryPoints.find(isWanted) as EntryPoint;
    checkBindings(pipeline, layout, entry);
    checkLimits(pipeline, entry, this.gpu.properties);
    if (entry.usesSubgroups && !(this.support.subgroupStages & STAGE_BITS[stage]))
      throw unsupported(pipeline, entry, 'uses subgroups, which the device does not have in that stage.');
    const handle = stage === 'fragment' ? loaded.forFragments : loaded.handle;
    return { entry, info: { stage: STAGE_BITS[stage], module: handle, pName: driverName(entry.index) } };
  }

  private sourceFor(
    objects: ResourceObjects,
    pipeline: number,
    module: number,
    constants: StageDescription['constants'],
  ): LoadedModule | WgslModule | undefined {
    if (module === STAND_IN_MODULE)
      return this.load(objects, pipeline, this.readWgsl(STAND_IN_WGSL, 'Stand-in').compile());
    const { spirv, wgsl, label } = describe(module, 'shader');
    // Constants cannot reach a shader's own SPIR-V.
    return spirv && Object.keys(constants).length > 0
      ? this.readWgsl(wgsl as string, label)
      : this.shaders.get(module);
  }

  private readWgsl(source: string, label: string): WgslModule {
    this.opened ??= { cache: DiskCache.open('shaders', setting('vulkan.shaderCacheBytes'), compilerVersion) };
    return new WgslModule(source, label, this.opened.cache);
  }

  private load(
    objects: ResourceObjects,
    resource: number,
    words: Uint32Array,
    unusedOutputs?: (entry: EntryPoint) => number[],
  ): LoadedModule {
    const module = SpirvModule.parse(words);
    const entryPoints = module ? reflect(module) : [];
    if (!module || entryPoints.length === 0) {
      throw new RenderpipeError(
        'RP_BAD_SHADER',
        `${nameOf(resource)} has no entry point, or is cut off. Give a whole module with at least one.`,
      );
    }
    this.checkCapabilities(resource, module);
    for (const entry of entryPoints) {
      checkLocationLimits(resource, entry, this.gpu.properties);
      const unused = unusedOutputs?.(entry) ?? [];
      if (unused.length > 0) dropOutputs(module, entry.index, unused);
    }
    renameEntryPoints(module);
    const { vk, device, properties } = this.gpu;
    const create = (): Pointer => {
      const code = module.toWords();
      return objects.own(
        'shaderModule',
        vk.vkCreateShaderModule(device, { codeSize: code.byteLength, pCode: code }),
      );
    };
    const whole = entryPoints.length > 1 ? create() : undefined;
    const spread = properties.gathersUniforms && spreadUniformsOverLanes(module) ? create() : undefined;
    const handle = whole ?? spread ?? create();
    return { handle, forFragments: spread ?? handle, entryPoints };
  }

  private checkCapabilities(resource: number, module: SpirvModule): void {
    const missing = module
      .all(Op.Capability)
      .map(({ operands }) => capabilityName(operands[0]))
      .filter((name) => !this.support.capabilities.has(name))
      .map((name) => {
        const inWgsl = name.startsWith('GroupNonUniform') ? 'subgroups' : WGSL_NAMES[name as Capability];
        return inWgsl ? `${name} (in WGSL, ${inWgsl})` : name;
      });
    // This one has no capability. Without it, the second colour would replace the first.
    const hasSecondSource = module
      .all(Op.Decorate)
      .some(({ operands }) => operands[1] === Decoration.Index && operands[2] > 0);
    if (hasSecondSource && !this.gpu.properties.features.includes('dualSrcBlend'))
      missing.push('dualSrcBlend (in WGSL, dual_source_blending)');
    if (needsStandardLayout(module) && !this.gpu.properties.features.includes('uniformBufferStandardLayout'))
      missing.push('uniformBufferStandardLayout (in WGSL, uniform_buffer_standard_layout)');
    if (missing.length === 0) return;
    throw new RenderpipeError(
      'RP_UNSUPPORTED',
      `${nameOf(resource)} needs capabilities that are not available on ${quote(this.gpu.properties.info.name)}: ` +
        `${missing.join(', ')}. Write it without them, or choose another device with the rhi.device setting.`,
    );
  }
}

function capabilityName(value: number): string {
  return Object.entries(SpirvCapability).find((known) => known[1] === value)?.[0] ?? `number ${value}`;
}

/**
 * MoltenVK names a Metal function after the entry point, and Metal reserves `vertex`, `fragment`, `kernel`, C++'s
 * keywords and the names in its library. So a driver knows each entry point only by its number.
 */
function driverName(index: number): string {
  return `entry${index}`;
}

function renameEntryPoints(module: SpirvModule): void {
  const functions = new Set<number>();
  for (const [index, { operands }] of module.all(Op.EntryPoint).entries()) {
    const [, next] = readString(operands, 2);
    operands.splice(2, next - 2, ...stringOperands(driverName(index)));
    functions.add(operands[1]);
  }
  // A debug name would bring the old one back.
  module.instructions = module.instructions.filter(
    ({ op, operands }) => op !== Op.Name || !functions.has(operands[0]),
  );
}
