// Reads what each entry point of a SPIR-V module expects. Drivers trust a pipeline to provide it, and crash if not.

import { functionsOf, usedBy } from '../shaders/calls.js';
import { Decoration, type Instruction, Op, readString, type SpirvModule, Storage } from '../shaders/spirv.js';
import { typeSizes } from '../shaders/type-sizes.js';

export type Stage = 'vertex' | 'fragment' | 'compute';

export interface ShaderBinding {
  readonly group: number;
  readonly binding: number;
  readonly kind: 'uniform buffer' | 'storage buffer' | 'sampler' | 'texture' | 'storage texture' | 'other';
  /** For textures: '2d', '2d-array', 'cube' and so on. */
  readonly dimension?: string;
  readonly multisampled?: boolean;
  readonly scalar?: Scalar;
  readonly writable?: boolean;
  /** For a storage texture that declares one. */
  readonly format?: string;
}

export type Scalar = 'float' | 'sint' | 'uint';

export interface EntryPoint {
  readonly name: string;
  /** Its index among the module's entry points. */
  readonly index: number;
  readonly stage: Stage;
  /** Only those that it uses, itself or through calls. */
  readonly bindings: readonly ShaderBinding[];
  /** By location. */
  readonly inputs: ReadonlyMap<number, Scalar>;
  readonly outputs: ReadonlyMap<number, Scalar>;
  readonly workgroupSize: readonly number[];
  readonly workgroupBytes: number;
  /** Its private variables, and the large variables and values of each call that it makes. */
  readonly invocationBytes: number;
  /** How many it has once a driver has inlined every call, and split each load and store into words. */
  readonly instructions: number;
  readonly usesSubgroups: boolean;
  readonly usesPushConstants: boolean;
}

const STAGES: Record<number, Stage> = { 0: 'vertex', 4: 'fragment', 5: 'compute' };
const DIMENSIONS = ['1d', '2d', '3d', 'cube'];
/** SPIR-V's image formats from 1 on, by WebGPU's names. */
const IMAGE_FORMATS = `
  rgba32float rgba16float r32float rgba8unorm rgba8snorm rg32float rg16float rg11b10ufloat r16float rgba16unorm
  rgb10a2unorm rg16unorm rg8unorm r16unorm r8unorm rgba16snorm rg16snorm rg8snorm r16snorm r8snorm
  rgba32sint rgba16sint rgba8sint r32sint rg32sint rg16sint rg8sint r16sint r8sint
  rgba32uint rgba16uint rgba8uint r32uint rgb10a2uint rg32uint rg16uint rg8uint r16uint r8uint r64uint r64sint`
  .trim()
  .split(/\s+/);
/** Drivers keep variables, and values that are soon used, in registers up to about these sizes. */
const SMALL_VARIABLE_BYTES = 64;
const SMALL_VALUE_BYTES = 1024;
const LOCAL_SIZE = 17;
const READ_AND_WRITTEN_WITHOUT_SAMPLER = 2;

interface Cost {
  instructions: number;
  variableBytes: number;
}

export function reflect(module: SpirvModule): EntryPoint[] {
  const reflection = new Reflection(module);
  return module
    .all(Op.EntryPoint)
    .flatMap(({ operands }, index) => (operands[0] in STAGES ? reflection.entryPoint(operands, index) : []));
}

function isSubgroupOperation({ op }: Instruction): boolean {
  return op >= Op.GroupNonUniformElect && op <= Op.GroupNonUniformQuadSwap;
}

class Reflection {
  private readonly module: SpirvModule;
  private readonly bytesOf: (type: number) => number;
  private readonly decorations = new Map<string, number>();
  private readonly workgroupSizes = new Map<number, number[]>();
  private readonly functions: ReadonlyMap<number, readonly Instruction[]>;
  private readonly inlinedCosts = new Map<number, Cost>();

  constructor(module: SpirvModule) {
    this.module = module;
    this.bytesOf = typeSizes(module);
    this.functions = functionsOf(module);
    for (const { op, operands } of module.instructions) {
      if (op === Op.Decorate) this.decorations.set(`${operands[0]} ${operands[1]}`, operands[2] ?? 0);
      else if (op === Op.MemberDecorate) this.decorations.set(`${operands[0]} member ${operands[2]}`, 0);
      else if (op === Op.ExecutionMode && operands[1] === LOCAL_SIZE) {
        this.workgroupSizes.set(operands[0], operands.slice(2));
      }
    }
  }

  entryPoint(operands: number[], index: number): EntryPoint {
    const [model, main] = operands;
    const [name, afterName] = readString(operands, 2);
    const variables = operands.slice(afterName);
    const used = [...usedBy(this.functions, main)];
    const { instructions, variableBytes } = this.inlinedCost(main);
    return {
      name,
      index,
      stage: STAGES[model],
      bindings: used.flatMap((id) => this.binding(id) ?? []),
      inputs: this.locations(variables, Storage.Input),
      outputs: this.locations(variables, Storage.Output),
      workgroupSize: this.workgroupSizes.get(main) ?? [],
      workgroupBytes: this.bytesIn(used, Storage.Workgroup),
      invocationBytes: this.bytesIn(used, Storage.Private) + variableBytes,
      instructions,
      usesSubgroups: used.some((id) => this.functions.get(id)?.some(isSubgroupOperation)),
      usesPushConstants: this.bytesIn(used, Storage.PushConstant) > 0,
    };
  }

  private bytesIn(ids: readonly number[], storage: number): number {
    return ids.reduce((bytes, id) => {
      const variable = this.variable(id);
      return variable?.storage === storage ? bytes + this.bytesOf(variable.type) : bytes;
    }, 0);
  }

  private inlinedCost(id: number): Cost {
    const known = this.inlinedCosts.get(id);
    if (known) return known;
    const cost = { instructions: 0, variableBytes: 0 };
    this.inlinedCosts.set(id, cost);
    const bytesAt = (pointer: number) => this.bytesOf(this.module.pointeeOf(pointer));
    for (const { op, operands } of this.functions.get(id) ?? []) {
      if (op === Op.FunctionCall) {
        const callee = this.inlinedCost(operands[2]);
        cost.instructions += callee.instructions;
        cost.variableBytes += callee.variableBytes;
      } else if (op === Op.Variable) {
        const bytes = bytesAt(operands[1]);
        if (bytes > SMALL_VARIABLE_BYTES) cost.variableBytes += bytes;
      } else if (op === Op.Load || op === Op.Store) {
        const bytes = bytesAt(operands[op === Op.Load ? 2 : 0]);
        cost.instructions += Math.ceil(bytes / 4);
        if (op === Op.Load && bytes > SMALL_VALUE_BYTES) cost.variableBytes += bytes;
      } else cost.instructions++;
    }
    return cost;
  }

  private decoration(id: number, decoration: number): number | undefined {
    return this.decorations.get(`${id} ${decoration}`);
  }

  private variable(id: number): { storage: number; type: number } | undefined {
    const { op, operands } = this.module.get(id);
    return op === Op.Variable ? { storage: operands[2], type: this.module.pointeeOf(id) } : undefined;
  }

  private locations(ids: readonly number[], storage: number): Map<number, Scalar> {
    const found = new Map<number, Scalar>();
    for (const id of ids) {
      const variable = this.variable(id);
      const location = this.decoration(id, Decoration.Location);
      if (variable?.storage === storage && location !== undefined)
        found.set(location, this.scalar(variable.type));
    }
    return found;
  }

  private scalar(typeId: number): Scalar {
    const outer = this.module.get(typeId);
    const type = outer.op === Op.TypeVector ? this.module.get(outer.operands[1]) : outer;
    if (type.op !== Op.TypeInt) return 'float';
    return type.operands[2] ? 'sint' : 'uint';
  }

  private binding(id: number): ShaderBinding | undefined {
    const variable = this.variable(id);
    const binding = this.decoration(id, Decoration.Binding);
    if (!variable || binding === undefined) return undefined;
    const place = { group: this.decoration(id, Decoration.DescriptorSet) ?? 0, binding };
    const { storage, type } = variable;
    const definition = this.module.get(type);
    if (definition.op === Op.TypeArray || definition.op === Op.TypeRuntimeArray)
      return { ...place, kind: 'other' };
    if (storage === Storage.StorageBuffer || this.decoration(type, Decoration.BufferBlock) !== undefined) {
      const readOnly =
        this.decoration(id, Decoration.NonWritable) ??
        this.decorations.get(`${type} member ${Decoration.NonWritable}`);
      return { ...place, kind: 'storage buffer', writable: readOnly === undefined };
    }
    if (storage === Storage.Uniform) return { ...place, kind: 'uniform buffer' };
    if (definition.op === Op.TypeSampler) return { ...place, kind: 'sampler' };
    if (definition.op !== Op.TypeImage) return { ...place, kind: 'other' };
    const [, sampledType, dimension, , arrayed, multisampled, access, format] = definition.operands;
    const isStorage = access === READ_AND_WRITTEN_WITHOUT_SAMPLER;
    return {
      ...place,
      kind: isStorage ? 'storage texture' : 'texture',
      dimension: `${DIMENSIONS[dimension]}${arrayed ? '-array' : ''}`,
      multisampled: multisampled === 1,
      scalar: this.scalar(sampledType),
      writable: isStorage && this.decoration(id, Decoration.NonWritable) === undefined,
      format: isStorage ? IMAGE_FORMATS[format - 1] : undefined,
    };
  }
}
