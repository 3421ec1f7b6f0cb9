// Checks a pipeline's stages and layout, and fills in what follows from its WGSL. The source is read on this thread,
// and only when something depends on it.
//
// What is wrong in the descriptor throws. What does not fit the source becomes the pipeline's fault instead, which the
// creator reports: the source may not compile at all, and then the compiler's error is the one to give.
import { quote } from '../../base/errors.js';
import { isStrict, rhiContext } from '../context.js';
import { fixedLimits, ShaderStage } from '../descriptors.js';
import type {
  ComputePipelineDescription,
  LayoutEntry,
  StageDescription,
} from '../driver/pipeline-descriptions.js';
import type { PipelineLayout, ProgrammableStage } from '../pipeline-descriptors.js';
import { pipelineKeys } from '../pipeline-keys.js';
import { bindingsOf } from '../wgsl/bindings.js';
import type { Declaration } from '../wgsl/declarations.js';
import { WgslFault } from '../wgsl/fault.js';
import { ModuleScope, type StageName } from '../wgsl/module-scope.js';
import { givenValues, keyOf, requireValues } from '../wgsl/overrides.js';
import { type Checker, show } from './checker.js';
import { defaultLayout } from './default-layout.js';
import { lookUp } from './lifetime.js';
import type { Resource } from './resource.js';
import {
  boundBy,
  checkBindingTypes,
  checkInterfaces,
  type Outputs,
  type ReadStage,
} from './strict-stages.js';

/** The handle of a group's layout, or the entries of one that is still to be created. */
export type GroupLayout = number | LayoutEntry[];

type Finished = Pick<ComputePipelineDescription, 'fault' | 'limits' | 'unstatedSizes'> & {
  layout: GroupLayout[];
};

const VISIBILITY = {
  vertex: ShaderStage.VERTEX,
  fragment: ShaderStage.FRAGMENT,
  compute: ShaderStage.COMPUTE,
};

const scopes = new WeakMap<Resource, ModuleScope>();

function scopeOf(shader: Resource, wgsl: string): ModuleScope {
  if (!scopes.has(shader)) scopes.set(shader, new ModuleScope(wgsl));
  return scopes.get(shader) as ModuleScope;
}

/** Call `describe` for each stage, and then `finish`. */
export class PipelineStages {
  private readonly check: Checker;
  /** Null for 'auto'. */
  private readonly given: GroupLayout[] | null;
  private readonly statesSizes: boolean;
  private readonly read: ReadStage[] = [];
  private fault: string | null = null;

  constructor(check: Checker, layout: PipelineLayout) {
    this.check = check;
    this.given = layout === 'auto' ? null : describeLayout(check, layout);
    this.statesSizes = (this.given ?? []).flatMap(entriesOf).some(({ buffer }) => buffer?.minBindingSize);
  }

  describe(name: StageName, given: ProgrammableStage): StageDescription {
    const { check } = this;
    const { module, entryPoint, constants = {} } = check.keys(name, given, pipelineKeys[name]);
    const shader = lookUp(module, 'shader');
    if (entryPoint !== undefined && (typeof entryPoint !== 'string' || entryPoint === ''))
      check.fail(`${name}.entryPoint cannot be ${show(entryPoint)}. Name a function of the shader.`);
    const stage = {
      module,
      entryPoint: entryPoint ?? null,
      constants: describeConstants(check, name, constants),
    };
    const { wgsl, spirv } = shader.description;
    const hasConstants = Object.keys(stage.constants).length > 0;
    const needsSource = hasConstants || this.given === null;
    if (wgsl === null) {
      if (!needsSource) return stage;
      const feature = hasConstants ? `${name}.constants` : "layout: 'auto'";
      return check.fail(
        `${feature} needs WGSL, and ${shader} has only SPIR-V. Give its wgsl too.`,
        'RP_UNSUPPORTED',
      );
    }
    // A shader's own SPIR-V has its values already.
    const takesValues = hasConstants || (spirv === null && /\boverride\b/.test(wgsl));
    if (!needsSource && !takesValues && !this.statesSizes && !isStrict() && entryPoint !== undefined)
      return stage;
    this.reading(`in ${shader}`, () => {
      const scope = scopeOf(shader, wgsl);
      const entry = findEntryPoint(scope, name, entryPoint);
      stage.entryPoint = entry.name;
      this.read.push({ name, scope, entryPoint: entry });
      if (!takesValues) return;
      const values = givenValues(scope, stage.constants);
      requireValues(scope.usedBy([entry]), values);
      stage.constants = Object.fromEntries(
        [...values].map(([override, value]) => [keyOf(scope, override), value]),
      );
    });
    return stage;
  }

  /** A render pipeline gives its `outputs`. */
  finish(outputs?: Outputs): Finished {
    const { given, read } = this;
    let layout = given ?? [];
    if (given === null) {
      this.reading("with layout: 'auto'", () => {
        layout = defaultLayout(
          read.flatMap(({ name, scope, entryPoint }) =>
            bindingsOf(scope, entryPoint).map((used) => ({ ...used, visibility: VISIBILITY[name] })),
          ),
        );
      });
    }
    const entries = layout.map(entriesOf);
    const limits = isStrict() ? rhiContext().limits : null;
    const unstatedSizes: Finished['unstatedSizes'] = [];
    for (const stage of read) {
      this.reading(`in its ${stage.name} stage`, () => {
        if (this.statesSizes) checkSizes(stage, entries);
        if (limits === null) return;
        checkBindingTypes(stage, entries);
        unstatedSizes.push(...unstatedSizesOf(stage, entries));
      });
    }
    if (limits !== null && outputs !== undefined)
      this.reading('in its shaders', () =>
        checkInterfaces(read, outputs, limits.maxInterStageShaderVariables),
      );
    return { layout, fault: this.fault, limits, unstatedSizes };
  }

  private reading(where: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof WgslFault || error instanceof RangeError)) throw error;
      this.fault ??= `${where}, ${error instanceof WgslFault ? error.message : 'the source nests too deeply'}.`;
    }
  }
}

function entriesOf(group: GroupLayout): LayoutEntry[] {
  return typeof group === 'number' ? lookUp(group, 'bindGroupLayout').description.entries : group;
}

function describeLayout(check: Checker, layout: Exclude<PipelineLayout, 'auto'>): GroupLayout[] {
  if (!Array.isArray(layout))
    check.fail(`layout cannot be ${show(layout)}. Give an array of bind group layouts, or 'auto'.`);
  const groups = check
    .array('layout', layout, fixedLimits.maxBindGroups)
    .map((handle): GroupLayout => (handle == null ? [] : lookUp(handle, 'bindGroupLayout').handle));
  const dynamic = groups.flatMap(entriesOf).filter(({ buffer }) => buffer?.hasDynamicOffset);
  const uniforms = dynamic.filter(({ buffer }) => buffer?.type === 'uniform').length;
  check.integer(
    'the number of dynamic uniform buffers',
    uniforms,
    0,
    fixedLimits.maxDynamicUniformBuffersPerPipelineLayout,
    'RP_UNSUPPORTED',
  );
  check.integer(
    'the number of dynamic storage buffers',
    dynamic.length - uniforms,
    0,
    fixedLimits.maxDynamicStorageBuffersPerPipelineLayout,
    'RP_UNSUPPORTED',
  );
  return groups;
}

function describeConstants(check: Checker, stage: StageName, given: unknown): Record<string, number> {
  if (Object.prototype.toString.call(given) !== '[object Object]')
    check.fail(`${stage}.constants cannot be ${show(given)}. Give a plain object, such as { gain: 2 }.`);
  return Object.fromEntries(
    Object.entries(given as object).map(([key, value]) => {
      if (typeof value !== 'boolean' && !Number.isFinite(value))
        check.fail(
          `the ${stage} constant ${quote(key)} cannot be ${show(value)}. Use a finite number or a boolean.`,
        );
      return [key, Number(value)];
    }),
  );
}

function findEntryPoint(scope: ModuleScope, stage: StageName, name: string | undefined): Declaration {
  const all = scope.entryPoints(stage);
  const found = name === undefined ? all : all.filter((entry) => entry.name === name);
  if (found.length === 1) return found[0];
  const names = all.map((entry) => quote(entry.name)).join(', ');
  if (all.length === 0) throw new WgslFault(`there is no ${stage} entry point`);
  if (name === undefined)
    throw new WgslFault(`the ${stage} entry points are ${names}. Name one as entryPoint`);
  throw new WgslFault(`there is no ${stage} entry point ${quote(name)}. It has ${names}`);
}

/** A layout that states a least size must state enough, since bind groups are checked only against that. */
function checkSizes(stage: ReadStage, layout: readonly LayoutEntry[][]): void {
  for (const { used, given } of boundBy(stage, layout)) {
    const stated = given.buffer?.minBindingSize;
    const needed = used.layout.buffer?.minBindingSize ?? 0;
    if (stated && stated < needed)
      throw new WgslFault(
        `${quote(used.name)} takes ${needed} bytes, but its minBindingSize is ${stated}. Raise that`,
      );
  }
}

function unstatedSizesOf(stage: ReadStage, layout: readonly LayoutEntry[][]): Finished['unstatedSizes'] {
  return boundBy(stage, layout)
    .filter(({ given }) => given.buffer?.minBindingSize === 0)
    .map(({ used, given }) => ({
      group: used.group,
      entry: layout[used.group].indexOf(given),
      bytes: used.layout.buffer?.minBindingSize ?? 0,
    }));
}
