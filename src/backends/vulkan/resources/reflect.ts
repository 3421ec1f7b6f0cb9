// Reads what each entry point of a SPIR-V module expects. Drivers trust a pipeline to provide it, and crash if not.

import { type Instruction, Op, readString, type SpirvModule, Storage } from '../shaders/spirv.js';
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
}

export type Scalar = 'float' | 'sint' | 'uint';

export interface EntryPoint {
  readonly name: string;
  /** Its place among the module's entry points. */
  readonly index: number;
  readonly stage: Stage;
  /** Only those that it uses, itself or through calls. */
  readonly bindings: readonly ShaderBinding[];
  /** By location. */
  readonly inputs: ReadonlyMap<number, Scalar>;
  readonly outputs: ReadonlyMap<number, Scalar>;
  readonly workgroupSize: readonly number[];
  readonly workgroupBytes: number;
  /** Its private variables, and the arrays of each call that it makes. */
  readonly invocationBytes: number;
  /** How many it has once every call is replaced by the function's body, which is what drivers do. */
  readonly instructions: number;
  readonly usesSubgroups: boolean;
  readonly usesPushConstants: boolean;
}

const Decoration = { BufferBlock: 3, NonWritable: 24, Location: 30, Binding: 33, DescriptorSet: 34 };
const STAGES: Record<number, Stage> = { 0: 'vertex', 4: 'fragment', 5: 'compute' };
const DIMENSIONS = ['1d', '2d', '3d', 'cube'];
const LOCAL_SIZE = 17;
const READ_AND_WRITTEN_WITHOUT_SAMPLER = 2;

interface Body {
  /** The ids of variables and functions, once for each use. */
  readonly reached: number[];
  instructions: number;
  arrayBytes: number;
  usesSubgroups: boolean;
}

type Cost = Pick<Body, 'instructions' | 'arrayBytes'>;

export function reflect(module: SpirvModule): EntryPoint[] {
  const reflection = new Reflection(module);
  return module
    .all(Op.EntryPoint)
    .flatMap(({ operands }, index) => (operands[0] in STAGES ? reflection.entryPoint(operands, index) : []));
}

/** The operands through which an instruction may reach a global variable or another function. */
function reachedBy({ op, operands }: Instruction): number[] {
  if (op === Op.FunctionCall) return operands.slice(2);
  if (op === Op.Store || op === Op.CopyMemory || op === Op.AtomicStore) return operands.slice(0, 2);
  const takesPointer =
    (op >= Op.ImageTexelPointer && op <= Op.ArrayLength) ||
    (op >= Op.AtomicLoad && op <= Op.AtomicXor) ||
    op === Op.CopyObject;
  return takesPointer ? [operands[2]] : [];
}

class Reflection {
  private readonly module: SpirvModule;
  private readonly sizes: ReturnType<typeof typeSizes>;
  private readonly decorations = new Map<string, number>();
  private readonly workgroupSizes = new Map<number, number[]>();
  private readonly bodies = new Map<number, Body>();
  private readonly inlinedCosts = new Map<number, Cost>();

  constructor(module: SpirvModule) {
    this.module = module;
    this.sizes = typeSizes(module);
    let body: Body | undefined;
    for (const instruction of module.instructions) {
      const { op, operands } = instruction;
      if (op === Op.Decorate) this.decorations.set(`${operands[0]} ${operands[1]}`, operands[2] ?? 0);
      else if (op === Op.MemberDecorate) this.decorations.set(`${operands[0]} member ${operands[2]}`, 0);
      else if (op === Op.ExecutionMode && operands[1] === LOCAL_SIZE) {
        this.workgroupSizes.set(operands[0], operands.slice(2));
      } else if (op === Op.Function) {
        body = { reached: [], instructions: 0, arrayBytes: 0, usesSubgroups: false };
        this.bodies.set(operands[1], body);
      } else if (body) {
        body.reached.push(...reachedBy(instruction));
        body.instructions++;
        body.usesSubgroups ||= op >= Op.GroupNonUniformElect && op <= Op.GroupNonUniformQuadSwap;
        if (op === Op.Variable) body.arrayBytes += this.bytesOf(module.pointeeOf(operands[1]));
      }
    }
  }

  entryPoint(operands: number[], index: number): EntryPoint {
    const [model, main] = operands;
    const [name, afterName] = readString(operands, 2);
    const variables = operands.slice(afterName);
    const reached = new Set([main]);
    for (const id of reached) for (const next of this.bodies.get(id)?.reached ?? []) reached.add(next);
    const used = [...reached];
    const { instructions, arrayBytes } = this.inlinedCost(main);
    return {
      name,
      index,
      stage: STAGES[model],
      bindings: used.flatMap((id) => this.binding(id) ?? []),
      inputs: this.locations(variables, Storage.Input),
      outputs: this.locations(variables, Storage.Output),
      workgroupSize: this.workgroupSizes.get(main) ?? [],
      workgroupBytes: this.bytesIn(used, Storage.Workgroup),
      invocationBytes: this.bytesIn(used, Storage.Private) + arrayBytes,
      instructions,
      usesSubgroups: used.some((id) => this.bodies.get(id)?.usesSubgroups),
      usesPushConstants: this.bytesIn(used, Storage.PushConstant) > 0,
    };
  }

  private bytesOf(type: number): number {
    return this.sizes.get(type)?.bytes ?? 4;
  }

  private bytesIn(ids: readonly number[], storage: number): number {
    return ids.reduce((bytes, id) => {
      const variable = this.variable(id);
      return variable?.storage === storage ? bytes + this.bytesOf(variable.type) : bytes;
    }, 0);
  }

  private inlinedCost(id: number): Cost {
    let cost = this.inlinedCosts.get(id);
    if (cost) return cost;
    const { reached = [], instructions = 0, arrayBytes = 0 } = this.bodies.get(id) ?? {};
    cost = { instructions, arrayBytes };
    this.inlinedCosts.set(id, cost);
    for (const next of reached) {
      if (!this.bodies.has(next)) continue;
      const callee = this.inlinedCost(next);
      cost.instructions += callee.instructions;
      cost.arrayBytes += callee.arrayBytes;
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
    const [, sampledType, dimension, , arrayed, multisampled, access] = definition.operands;
    return {
      ...place,
      kind: access === READ_AND_WRITTEN_WITHOUT_SAMPLER ? 'storage texture' : 'texture',
      dimension: `${DIMENSIONS[dimension]}${arrayed ? '-array' : ''}`,
      multisampled: multisampled === 1,
      scalar: this.scalar(sampledType),
    };
  }
}
