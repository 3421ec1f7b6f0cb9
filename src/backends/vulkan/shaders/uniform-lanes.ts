// A workaround for lavapipe 22.3, which Debian 12 has. Its fragment shaders run eight pixels side by side, and load each
// word of a uniform buffer eight times over, once for each lane. That is half the code of a lit material, to compile and
// to run (benchmark: picture).
//
// So each lane loads a different word, once, at the start of the shader, and a use takes it from that lane with a shuffle.
// Vulkan promises nothing of lanes that are not active, but this driver computes them all.
import { SpirvCapability } from '../api/generated/spirv.js';
import { functionsOf, usedBy } from './calls.js';
import { Rewriter } from './rewriter.js';
import { Decoration, type Instruction, Op, readString, type SpirvModule, Storage } from './spirv.js';

const LANES = 8;
const FRAGMENT = 4;
const SUBGROUP = 3;
const SUBGROUP_INVOCATION_ID = 41;
const { GroupNonUniform, GroupNonUniformShuffle, GroupNonUniformQuad } = SpirvCapability;
/** The first with subgroups, and the last whose entry points list only their inputs and outputs. */
const SPIRV_1_3 = 0x00010300;

/** Whether a device gains from `spreadUniformsOverLanes`, and gives the right values with it. */
export function gathersUniforms(deviceName: string, driver: string): boolean {
  return /^llvmpipe .*\b256 bits/.test(deviceName) && /\bMesa 22\.3\./.test(driver);
}

/** Where in a uniform buffer a pointer with constant indices points. Both distances are in words. */
interface Place {
  readonly variable: number;
  readonly type: number;
  readonly word: number;
  readonly matrixStride: number;
}

/** Up to `LANES` words of one buffer, and the private variable in which each lane keeps its own. */
interface Line {
  readonly variable: number;
  readonly words: number[];
  readonly kept: number;
}

const isOfSubgroups = (capability: number): boolean =>
  capability >= GroupNonUniform && capability <= GroupNonUniformQuad;

/**
 * Returns whether it has changed the module, which then keeps no entry point but its one fragment shader: the driver has no
 * subgroups in vertex shaders.
 */
export function spreadUniformsOverLanes(module: SpirvModule): boolean {
  const [entry, second] = module.all(Op.EntryPoint).filter(({ operands }) => operands[0] === FRAGMENT);
  // A module may declare the lane's number only once.
  const hasSubgroups = module.all(Op.Capability).some(({ operands }) => isOfSubgroups(operands[0]));
  if (!entry || second || hasSubgroups || module.version !== SPIRV_1_3) return false;
  const main = entry.operands[1];
  if (!new Spreading(module).run(entry, usedBy(functionsOf(module), main))) return false;
  module.instructions = module.instructions.filter(({ op, operands }) =>
    op === Op.EntryPoint ? operands === entry.operands : op !== Op.ExecutionMode || operands[0] === main,
  );
  return true;
}

class Spreading {
  private readonly module: SpirvModule;
  private readonly out: Rewriter;
  /** By the id and the decoration, with the member between them if there is one. */
  private readonly decorations = new Map<string, number>();
  private readonly places = new Map<number, Place>();
  private readonly lines: Line[] = [];

  constructor(module: SpirvModule) {
    this.module = module;
    this.out = new Rewriter(module);
    for (const { op, operands } of this.out.globals) {
      const [id, second, third] = operands;
      if (op === Op.Decorate) this.decorations.set(`${id} ${second}`, third ?? 0);
      else if (op === Op.MemberDecorate) this.decorations.set(`${id} ${second} ${third}`, operands[3] ?? 0);
      else if (op === Op.Variable && third === Storage.Uniform) {
        const type = module.pointeeOf(second);
        if (this.decorations.has(`${type} ${Decoration.Block}`))
          this.places.set(second, { variable: second, type, word: 0, matrixStride: 0 });
      }
    }
  }

  /** `own` has the functions that the entry point calls. */
  run(entry: Instruction, own: ReadonlySet<number>): boolean {
    const { out, places, module } = this;
    const start = module.newId();
    const opening = this.openingOf(entry.operands[1]);
    let current = 0;
    for (const instruction of out.original) {
      const { op, operands } = instruction;
      if (op === Op.Function) current = operands[1];
      const place = op === Op.Load || op === Op.AccessChain ? places.get(operands[2]) : undefined;
      if (place && op === Op.AccessChain) this.follow(place, operands);
      if (place && op === Op.Load && own.has(current) && this.isOfWords(place.type))
        out.write(Op.CopyObject, operands[0], operands[1], this.read(place));
      else out.keep(instruction);
      if (instruction === opening) out.value(Op.FunctionCall, out.type(Op.TypeVoid), start);
    }
    if (this.lines.length === 0) return false;
    entry.operands.splice(readString(entry.operands, 2)[1], 0, this.writeStart(start));
    for (const capability of [GroupNonUniform, GroupNonUniformShuffle])
      out.globals.unshift({ op: Op.Capability, operands: [capability] });
    out.finish();
    return true;
  }

  /** The instruction after which a function's code may begin. Line numbers can stand among its variables. */
  private openingOf(id: number): Instruction | undefined {
    let opening: Instruction | undefined;
    let current = 0;
    for (const instruction of this.out.original) {
      const { op, operands } = instruction;
      if (op === Op.Function) current = operands[1];
      if (current === id && (op === Op.Variable || (op === Op.Label && !opening))) opening = instruction;
    }
    return opening;
  }

  private follow(base: Place, [, id, , ...indices]: readonly number[]): void {
    let place: Place | undefined = base;
    for (const index of indices) {
      const { op, operands } = this.module.get(index);
      place = place && op === Op.Constant ? this.partOf(place, operands[2]) : undefined;
    }
    if (place) this.places.set(id, place);
  }

  private partOf(place: Place, index: number): Place | undefined {
    const { op, operands } = this.module.get(place.type);
    const wordsOf = (key: string) => (this.decorations.get(`${place.type} ${key}`) ?? 0) / 4;
    if (op !== Op.TypeStruct) {
      const ofArray = op === Op.TypeArray && wordsOf(`${Decoration.ArrayStride}`);
      const stride = ofArray || (op === Op.TypeMatrix ? place.matrixStride : 1);
      return { ...place, type: operands[1], word: place.word + index * stride };
    }
    if (this.decorations.has(`${place.type} ${index} ${Decoration.RowMajor}`)) return undefined;
    return {
      variable: place.variable,
      type: operands[1 + index],
      word: place.word + wordsOf(`${index} ${Decoration.Offset}`),
      matrixStride: wordsOf(`${index} ${Decoration.MatrixStride}`),
    };
  }

  /** Whether it is a number of 32 bits, or a vector or matrix of those. */
  private isOfWords(type: number): boolean {
    const { op, operands } = this.module.get(type);
    if (op === Op.TypeVector || op === Op.TypeMatrix) return this.isOfWords(operands[1]);
    return (op === Op.TypeInt || op === Op.TypeFloat) && operands[1] === 32;
  }

  private read(place: Place): number {
    const { out } = this;
    const { op, operands } = this.module.get(place.type);
    if (op === Op.TypeVector || op === Op.TypeMatrix) {
      const parts = Array.from({ length: operands[2] }, (_, at) =>
        this.read(this.partOf(place, at) as Place),
      );
      return out.value(Op.CompositeConstruct, place.type, ...parts);
    }
    const { kept, words } = this.lineWith(place);
    const lane = out.constant(words.indexOf(place.word));
    const mine = out.value(Op.Load, out.uint(), kept);
    const word = out.value(Op.GroupNonUniformShuffle, out.uint(), out.constant(SUBGROUP), mine, lane);
    return place.type === out.uint() ? word : out.value(Op.Bitcast, place.type, word);
  }

  private lineWith({ variable, word }: Place): Line {
    const fits = ({ variable: of, words }: Line) =>
      of === variable && (words.includes(word) || words.length < LANES);
    let line = this.lines.find(fits);
    if (!line) {
      line = { variable, words: [], kept: this.out.variable(Storage.Private, this.out.uint()) };
      this.lines.push(line);
    }
    if (!line.words.includes(word)) line.words.push(word);
    return line;
  }

  /** Writes the function that loads every line, and returns the input that has the lane's number. */
  private writeStart(id: number): number {
    const { out, lines } = this;
    const [uint, nothing] = [out.uint(), out.type(Op.TypeVoid)];
    const input = out.variable(Storage.Input, uint);
    out.decorate(Op.Decorate, input, Decoration.BuiltIn, SUBGROUP_INVOCATION_ID);
    out.decorate(Op.Decorate, input, Decoration.Flat);
    out.write(Op.Function, nothing, id, 0, out.type(Op.TypeFunction, nothing));
    out.write(Op.Label, this.module.newId());
    const lane = out.value(Op.Load, uint, input);
    const isLane = Array.from({ length: LANES }, (_, number) =>
      out.value(Op.IEqual, out.type(Op.TypeBool), lane, out.constant(number)),
    );
    for (const variable of new Set(lines.map((line) => line.variable))) {
      const own = lines.filter((line) => line.variable === variable);
      const buffer = this.asWords(variable, Math.max(...own.flatMap(({ words }) => words)) + 1);
      for (const { words, kept } of own) {
        // The driver knows each lane's number as it compiles, so this costs nothing when the shader runs.
        const word = words
          .map((each) => out.constant(each))
          .reduce((others, each, number) => out.value(Op.Select, uint, isLane[number], each, others));
        const vector = out.value(Op.ShiftRightLogical, uint, word, out.constant(2));
        const component = out.value(Op.BitwiseAnd, uint, word, out.constant(3));
        const pointer = out.type(Op.TypePointer, Storage.Uniform, uint);
        const address = out.value(Op.AccessChain, pointer, buffer, out.constant(0), vector, component);
        out.write(Op.Store, kept, out.value(Op.Load, uint, address));
      }
    }
    out.write(Op.Return);
    out.write(Op.FunctionEnd);
    return input;
  }

  /** Declares a second variable with the same binding, which is an array of vectors of words. */
  private asWords(variable: number, words: number): number {
    const { out } = this;
    const array = out.newType(Op.TypeArray, out.uint(4), out.constant(Math.ceil(words / 4)));
    const block = out.newType(Op.TypeStruct, array);
    const alias = out.variable(Storage.Uniform, block);
    out.decorate(Op.Decorate, array, Decoration.ArrayStride, 16);
    out.decorate(Op.Decorate, block, Decoration.Block);
    out.decorate(Op.MemberDecorate, block, 0, Decoration.Offset, 0);
    for (const kind of [Decoration.DescriptorSet, Decoration.Binding])
      out.decorate(Op.Decorate, alias, kind, this.decorations.get(`${variable} ${kind}`) ?? 0);
    return alias;
  }
}
