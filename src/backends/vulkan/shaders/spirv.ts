// Takes a SPIR-V module apart into instructions, and puts one together.

export const Op = {
  SourceExtension: 4,
  Name: 5,
  MemberName: 6,
  ExtInstImport: 11,
  ExtInst: 12,
  EntryPoint: 15,
  ExecutionMode: 16,
  Capability: 17,
  TypeVoid: 19,
  TypeBool: 20,
  TypeInt: 21,
  TypeFloat: 22,
  TypeVector: 23,
  TypeMatrix: 24,
  TypeImage: 25,
  TypeSampler: 26,
  TypeArray: 28,
  TypeRuntimeArray: 29,
  TypeStruct: 30,
  TypePointer: 32,
  TypeFunction: 33,
  Constant: 43,
  ConstantComposite: 44,
  ConstantNull: 46,
  SpecConstant: 50,
  Function: 54,
  FunctionParameter: 55,
  FunctionEnd: 56,
  FunctionCall: 57,
  Variable: 59,
  ImageTexelPointer: 60,
  Load: 61,
  Store: 62,
  CopyMemory: 63,
  AccessChain: 65,
  ArrayLength: 68,
  Decorate: 71,
  MemberDecorate: 72,
  VectorExtractDynamic: 77,
  CompositeConstruct: 80,
  CompositeExtract: 81,
  CopyObject: 83,
  ImageFetch: 95,
  ImageRead: 98,
  ImageQuerySizeLod: 103,
  ImageQuerySize: 104,
  ImageQueryLevels: 106,
  ImageQuerySamples: 107,
  UConvert: 113,
  Bitcast: 124,
  IAdd: 128,
  ISub: 130,
  Select: 169,
  IEqual: 170,
  ULessThan: 176,
  ShiftRightLogical: 194,
  ShiftRightArithmetic: 195,
  ShiftLeftLogical: 196,
  BitwiseAnd: 199,
  AtomicLoad: 227,
  AtomicStore: 228,
  AtomicXor: 242,
  Phi: 245,
  LoopMerge: 246,
  Label: 248,
  Branch: 249,
  BranchConditional: 250,
  Switch: 251,
  Return: 253,
  Unreachable: 255,
  GroupNonUniformElect: 333,
  GroupNonUniformShuffle: 345,
  GroupNonUniformQuadSwap: 366,
};

export const Storage = {
  Input: 1,
  Uniform: 2,
  Output: 3,
  Workgroup: 4,
  Private: 6,
  PushConstant: 9,
  StorageBuffer: 12,
};

export const Decoration = {
  Block: 2,
  BufferBlock: 3,
  RowMajor: 4,
  ArrayStride: 6,
  MatrixStride: 7,
  BuiltIn: 11,
  Flat: 14,
  NonWritable: 24,
  Location: 30,
  Index: 32,
  Binding: 33,
  DescriptorSet: 34,
  Offset: 35,
};

export interface Instruction {
  readonly op: number;
  readonly operands: number[];
}

const MAGIC = 0x07230203;
const HEADER_WORDS = 5;

export class SpirvModule {
  version: number;
  instructions: Instruction[];
  private readonly generator: number;
  private nextId: number;
  /** Types and values, by id. */
  private readonly definitions = new Map<number, Instruction>();
  private readonly typeIds = new Set<number>();

  /** Null when the words are not a whole module with a function in it. */
  static parse(words: Uint32Array): SpirvModule | null {
    if (words[0] !== MAGIC) return null;
    const instructions: Instruction[] = [];
    for (let at = HEADER_WORDS; at < words.length; ) {
      const op = words[at] & 0xffff;
      const end = at + (words[at] >>> 16);
      if (end === at || end > words.length) return null;
      const operands: number[] = [];
      while (++at < end) operands.push(words[at]);
      instructions.push({ op, operands });
    }
    return instructions.at(-1)?.op === Op.FunctionEnd ? new SpirvModule(words, instructions) : null;
  }

  private constructor(header: Uint32Array, instructions: Instruction[]) {
    [, this.version, this.generator, this.nextId] = header;
    this.instructions = instructions;
    for (const instruction of instructions) this.define(instruction);
  }

  newId(): number {
    return this.nextId++;
  }

  /** Notes what an instruction defines. One that makes a value starts with a type, and then the value's id. */
  define(instruction: Instruction): void {
    const { op, operands } = instruction;
    if (op >= Op.TypeVoid && op <= Op.TypeFunction) {
      this.typeIds.add(operands[0]);
      this.definitions.set(operands[0], instruction);
    } else if (this.typeIds.has(operands[0])) this.definitions.set(operands[1], instruction);
  }

  /** What defines a type or a value. An id that is unknown gives an instruction that does nothing. */
  get(id: number): Instruction {
    return this.definitions.get(id) ?? { op: 0, operands: [] };
  }

  typeOf(value: number): Instruction {
    return this.get(this.get(value).operands[0]);
  }

  /** The id of the type that a pointer points to. */
  pointeeOf(pointer: number): number {
    return this.typeOf(pointer).operands[2];
  }

  /** The value of a scalar integer constant, as unsigned. */
  constantValue(id: number): number | undefined {
    const { op, operands } = this.get(id);
    if (op === Op.ConstantNull) return 0;
    if (op !== Op.Constant && op !== Op.SpecConstant) return undefined;
    return operands[2] + (operands[3] ?? 0) * 2 ** 32;
  }

  all(op: number): Instruction[] {
    return this.instructions.filter((instruction) => instruction.op === op);
  }

  toWords(): Uint32Array {
    const length = this.instructions.reduce((sum, { operands }) => sum + 1 + operands.length, HEADER_WORDS);
    const words = new Uint32Array(length);
    words.set([MAGIC, this.version, this.generator, this.nextId]);
    let at = HEADER_WORDS;
    this.instructions.forEach(({ op, operands }) => {
      words[at] = ((operands.length + 1) << 16) | op;
      words.set(operands, at + 1);
      at += 1 + operands.length;
    });
    return words;
  }
}

/** Reads the string that starts at an operand, and gives the index of the operand after it. */
export function readString(operands: readonly number[], from: number): [text: string, next: number] {
  const bytes = new Uint8Array(new Uint32Array(operands.slice(from)).buffer);
  const length = bytes.indexOf(0);
  return [new TextDecoder().decode(bytes.subarray(0, length)), from + (length >> 2) + 1];
}

export function stringOperands(text: string): number[] {
  const bytes = new TextEncoder().encode(text);
  const words = new Uint32Array((bytes.length >> 2) + 1);
  new Uint8Array(words.buffer).set(bytes);
  return [...words];
}
