// WGSL to SPIR-V: naga, with the passes that it lacks before and after it.

import type { DiskCache } from '../../platform/disk-cache.js';
import { WgslFault } from '../../rhi/wgsl/fault.js';
import { compileError } from '../../rhi/wgsl/line-marks.js';
import { ModuleScope } from '../../rhi/wgsl/module-scope.js';
import { type Constants, isOverride } from '../../rhi/wgsl/overrides.js';
import { SpirvCapability } from './api/generated/spirv.js';
import { boundAccesses } from './shaders/bounds.js';
import { withWorkarounds } from './shaders/dialect.js';
import { withoutDirectives } from './shaders/lowering/directives.js';
import { lower } from './shaders/lowering/index.js';
import { restoreWorkgroupSizes } from './shaders/lowering/subgroups.js';
import { NagaError, parses, translate, validate } from './shaders/naga.js';
import { messagesIn } from './shaders/naga-report.js';
import { specialize } from './shaders/overrides.js';
import { useSampleMaskArrays } from './shaders/sample-mask.js';
import { Op, SpirvModule, Storage } from './shaders/spirv.js';
import { refusesUniformLayout, restoreUniforms, uniformsAsStorage } from './shaders/standard-layout.js';
import { useWorkgroupTypes } from './shaders/workgroup-types.js';
import { zeroInLoops } from './shaders/zeroing.js';

export interface CompileOptions {
  /** The one entry point that is wanted. Overrides that it does not use then need no value. */
  readonly entryPoint?: string;
  readonly constants?: Constants;
}

const STAGES = ['vertex', 'fragment', 'compute'] as const;
/** naga marks its output as 1.0, even when it uses subgroups or 16-bit storage, which came with 1.3. */
const SPIRV_1_3 = 0x00010300;

/** Compiles a module to SPIR-V in which every access is in bounds. The compiler is loaded by the first call. */
export function compileWgsl(source: string, label: string, options?: CompileOptions): Uint32Array {
  return new WgslModule(source, label).compile(options);
}

export class WgslModule {
  /** Whether it has no code until a pipeline asks: it has overrides, or else no entry point. */
  readonly isDeferred: boolean;
  private readonly hasOverrides: boolean;
  private readonly original: { readonly label: string; readonly source: string };
  private readonly scope: ModuleScope;
  private readonly cache: DiskCache | undefined;

  /** A deferred module is checked here, because it is compiled only later, if ever. */
  constructor(source: string, label: string, cache?: DiskCache) {
    this.original = { label, source };
    this.scope = withoutDirectives(new ModuleScope(source));
    this.cache = cache;
    this.hasOverrides = this.scope.declarations.some(isOverride);
    this.isDeferred = this.hasOverrides || STAGES.every((stage) => this.entryPoints(stage).length === 0);
    if (!this.isDeferred) return;
    // An entry with no code says that the module has passed.
    this.cached('valid', () => {
      this.reporting(() => runNaga(validate, this.scope));
      return new Uint32Array();
    });
  }

  entryPoints(stage: (typeof STAGES)[number]): string[] {
    return this.scope.entryPoints(stage).map(({ name }) => name);
  }

  compile({ entryPoint, constants = {} }: CompileOptions = {}): Uint32Array {
    const values = Object.keys(constants)
      .sort()
      .map((key) => [key, constants[key]]);
    return this.cached({ entryPoint, values }, () => this.runPasses(entryPoint, constants));
  }

  private cached(options: unknown, work: () => Uint32Array): Uint32Array {
    return this.cache ? this.cache.get([this.scope.source, options], work) : work();
  }

  private runPasses(entryPoint: string | undefined, constants: Constants): Uint32Array {
    const { scope } = this;
    const names =
      entryPoint === undefined ? STAGES.flatMap((stage) => this.entryPoints(stage)) : [entryPoint];
    const roots = scope.declarations.filter(({ name }) => names.includes(name));
    const isPlain = !this.hasOverrides && Object.keys(constants).length === 0;
    const [words, uniforms] = this.reporting(() =>
      runNaga(translate, isPlain ? scope : new ModuleScope(specialize(scope, roots, constants))),
    );
    const module = SpirvModule.parse(words);
    if (!module) return words;
    module.version = Math.max(module.version, SPIRV_1_3);
    if (uniforms.length > 0) restoreUniforms(module, uniforms);
    restoreWorkgroupSizes(module);
    dropUnusedHalfVaryings(module);
    useSampleMaskArrays(module);
    useWorkgroupTypes(module);
    zeroInLoops(module);
    boundAccesses(module);
    return module.toWords();
  }

  private reporting<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (cause) {
      if (!(cause instanceof NagaError || cause instanceof WgslFault)) throw cause;
      throw compileError(this.original, cause.message, messagesIn(cause.message, this.scope), { cause });
    }
  }
}

/** Also gives the names of the uniform buffers that naga was shown as storage buffers. */
function runNaga<Result>(
  step: (source: string, keepsNames?: boolean) => Result,
  scope: ModuleScope,
): [result: Result, uniforms: string[]] {
  const source = lower(scope);
  try {
    return [tryWorkarounds(step, source), []];
  } catch (error) {
    if (!refusesUniformLayout(error)) throw error;
    const [asStorage, uniforms] = uniformsAsStorage(source);
    return [tryWorkarounds((each) => step(each, true), asStorage), uniforms];
  }
}

/** A fault that the workarounds do not cure is reported in the source without them. */
function tryWorkarounds<Result>(step: (source: string) => Result, source: string): Result {
  try {
    return step(source);
  } catch (error) {
    if (!parses(source)) throw error;
    try {
      return step(withWorkarounds(source));
    } catch {
      throw error;
    }
  }
}

/** naga asks for f16 inputs and outputs wherever f16 is used. Many devices that have f16 lack those. */
function dropUnusedHalfVaryings(module: SpirvModule): void {
  const isHalf = (type: number): boolean => {
    const { op, operands } = module.get(type);
    return op === Op.TypeVector ? isHalf(operands[1]) : op === Op.TypeFloat && operands[1] === 16;
  };
  const isUsed = module
    .all(Op.TypePointer)
    .some(
      ({ operands: [, storage, type] }) =>
        (storage === Storage.Input || storage === Storage.Output) && isHalf(type),
    );
  if (isUsed) return;
  module.instructions = module.instructions.filter(
    ({ op, operands }) => op !== Op.Capability || operands[0] !== SpirvCapability.StorageInputOutput16,
  );
}
