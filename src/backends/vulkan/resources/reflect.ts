// Reads what each entry point of a SPIR-V module expects. Drivers trust a pipeline to provide it, and crash if not.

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
  readonly stage: Stage;
  /** Only those that it uses, itself or through calls. */
  readonly bindings: readonly ShaderBinding[];
  /** By location. */
  readonly inputs: ReadonlyMap<number, Scalar>;
  readonly outputs: ReadonlyMap<number, Scalar>;
  readonly workgroupSize: readonly number[];
}

const MAGIC = 0x07230203;
const HEADER_WORDS = 5;
const Op = {
  EntryPoint: 15,
  ExecutionMode: 16,
  TypeInt: 21,
  TypeVector: 23,
  TypeImage: 25,
  TypeSampler: 26,
  TypePointer: 32,
  Function: 54,
  FunctionEnd: 56,
  FunctionCall: 57,
  Variable: 59,
  ImageTexelPointer: 60,
  Store: 62,
  CopyMemory: 63,
  ArrayLength: 68,
  Decorate: 71,
  MemberDecorate: 72,
  CopyObject: 83,
  AtomicLoad: 227,
  AtomicStore: 228,
  AtomicXor: 242,
};
const Decoration = { BufferBlock: 3, NonWritable: 24, Location: 30, Binding: 33, DescriptorSet: 34 };
const Storage = { Input: 1, Uniform: 2, Output: 3, StorageBuffer: 12 };
const STAGES: Record<number, Stage> = { 0: 'vertex', 4: 'fragment', 5: 'compute' };
const DIMENSIONS = ['1d', '2d', '3d', 'cube'];
const LOCAL_SIZE = 17;
const READ_AND_WRITTEN_WITHOUT_SAMPLER = 2;

interface Instruction {
  readonly op: number;
  readonly operands: Uint32Array;
}

/** Null when the words are not a whole SPIR-V module. */
export function reflect(words: Uint32Array): EntryPoint[] | null {
  const instructions = split(words);
  if (instructions?.at(-1)?.op !== Op.FunctionEnd) return null;
  const module = new Module(instructions);
  return instructions
    .filter(({ op, operands }) => op === Op.EntryPoint && operands[0] in STAGES)
    .map(({ operands }) => module.entryPoint(operands));
}

function split(words: Uint32Array): Instruction[] | null {
  if (words[0] !== MAGIC) return null;
  const instructions: Instruction[] = [];
  for (let at = HEADER_WORDS; at < words.length; ) {
    const end = at + (words[at] >>> 16);
    if (end === at || end > words.length) return null;
    instructions.push({ op: words[at] & 0xffff, operands: words.subarray(at + 1, end) });
    at = end;
  }
  return instructions;
}

/** The operands through which an instruction may reach a global variable or another function. */
function reachedBy({ op, operands }: Instruction): Iterable<number> {
  if (op === Op.FunctionCall) return operands.subarray(2);
  if (op === Op.Store || op === Op.CopyMemory || op === Op.AtomicStore) return operands.subarray(0, 2);
  const takesPointer =
    (op >= Op.ImageTexelPointer && op <= Op.ArrayLength) ||
    (op >= Op.AtomicLoad && op <= Op.AtomicXor) ||
    op === Op.CopyObject;
  return takesPointer ? [operands[2]] : [];
}

class Module {
  private readonly definitions = new Map<number, Instruction>();
  private readonly decorations = new Map<string, number>();
  private readonly workgroupSizes = new Map<number, number[]>();
  private readonly reached = new Map<number, number[]>();

  constructor(instructions: readonly Instruction[]) {
    let body: number[] = [];
    for (const instruction of instructions) {
      const { op, operands } = instruction;
      if (op >= Op.TypeInt && op <= Op.TypePointer) this.definitions.set(operands[0], instruction);
      else if (op === Op.Variable) this.definitions.set(operands[1], instruction);
      else if (op === Op.Decorate) this.decorations.set(`${operands[0]} ${operands[1]}`, operands[2] ?? 0);
      else if (op === Op.MemberDecorate) this.decorations.set(`${operands[0]} member ${operands[2]}`, 0);
      else if (op === Op.ExecutionMode && operands[1] === LOCAL_SIZE) {
        this.workgroupSizes.set(operands[0], [...operands.subarray(2)]);
      } else if (op === Op.Function) {
        body = [];
        this.reached.set(operands[1], body);
      } else body.push(...reachedBy(instruction));
    }
  }

  entryPoint(operands: Uint32Array): EntryPoint {
    const [model, main] = operands;
    const bytes = new Uint8Array(operands.slice(2).buffer);
    const nameLength = bytes.indexOf(0);
    const variables = [...operands.subarray(2 + (nameLength >> 2) + 1)];
    const used = new Set([main]);
    for (const id of used) for (const next of this.reached.get(id) ?? []) used.add(next);
    return {
      name: new TextDecoder().decode(bytes.subarray(0, nameLength)),
      stage: STAGES[model],
      bindings: [...used].flatMap((id) => this.binding(id) ?? []),
      inputs: this.locations(variables, Storage.Input),
      outputs: this.locations(variables, Storage.Output),
      workgroupSize: this.workgroupSizes.get(main) ?? [],
    };
  }

  private decoration(id: number, decoration: number): number | undefined {
    return this.decorations.get(`${id} ${decoration}`);
  }

  private variable(id: number): { storage: number; type: number } | undefined {
    const variable = this.definitions.get(id);
    if (variable?.op !== Op.Variable) return undefined;
    const [pointerType, , storage] = variable.operands;
    return { storage, type: this.definitions.get(pointerType)?.operands[2] ?? 0 };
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
    const outer = this.definitions.get(typeId);
    const type = outer?.op === Op.TypeVector ? this.definitions.get(outer.operands[1]) : outer;
    if (type?.op !== Op.TypeInt) return 'float';
    return type.operands[2] ? 'sint' : 'uint';
  }

  private binding(id: number): ShaderBinding | undefined {
    const variable = this.variable(id);
    const binding = this.decoration(id, Decoration.Binding);
    if (!variable || binding === undefined) return undefined;
    const place = { group: this.decoration(id, Decoration.DescriptorSet) ?? 0, binding };
    const { storage, type } = variable;
    if (storage === Storage.StorageBuffer || this.decoration(type, Decoration.BufferBlock) !== undefined) {
      const readOnly =
        this.decoration(id, Decoration.NonWritable) ??
        this.decorations.get(`${type} member ${Decoration.NonWritable}`);
      return { ...place, kind: 'storage buffer', writable: readOnly === undefined };
    }
    if (storage === Storage.Uniform) return { ...place, kind: 'uniform buffer' };
    const definition = this.definitions.get(type);
    if (definition?.op === Op.TypeSampler) return { ...place, kind: 'sampler' };
    if (definition?.op !== Op.TypeImage) return { ...place, kind: 'other' };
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
