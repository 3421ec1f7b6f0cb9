// Keeps every access of a module that naga wrote in bounds. Vulkan leaves a stray one undefined, and a driver that runs
// on the CPU then reads or writes the process's own memory. Each index is clamped as an unsigned number, so a negative
// one reaches the last element, as it does in Dawn. Texel stores need nothing: Vulkan drops those that are outside.
import { SpirvCapability } from '../api/generated/spirv.js';
import { Rewriter } from './rewriter.js';
import { type Instruction, Op, type SpirvModule } from './spirv.js';

/** In GLSL.std.450, which naga always imports. */
const UMIN = 38;
const ImageOperand = { Lod: 0x2, Sample: 0x40 };

export function boundAccesses(module: SpirvModule): void {
  new BoundsPass(module).run();
}

class BoundsPass {
  private readonly module: SpirvModule;
  private readonly glsl: number;
  private readonly out: Rewriter;
  private readonly unreachableBlocks: ReadonlySet<number>;

  constructor(module: SpirvModule) {
    this.module = module;
    this.glsl = module.all(Op.ExtInstImport)[0].operands[0];
    this.out = new Rewriter(module);
    const labels = module.instructions.filter(
      ({ op }, index, all) => op === Op.Label && all[index + 1].op === Op.Unreachable,
    );
    this.unreachableBlocks = new Set(labels.map(({ operands }) => operands[0]));
  }

  run(): void {
    for (const instruction of this.out.original) {
      this.bound(instruction);
      this.out.keep(instruction);
    }
    this.out.finish();
  }

  private bound({ op, operands }: Instruction): void {
    switch (op) {
      case Op.AccessChain:
        this.boundChain(operands);
        break;
      case Op.VectorExtractDynamic:
        operands[3] = this.belowCount(operands[3], this.module.typeOf(operands[2]).operands[2]);
        break;
      case Op.ImageFetch:
      case Op.ImageRead:
        this.boundTexel(operands);
        break;
      case Op.ImageQuerySizeLod:
        operands[3] = this.boundLevel(operands[2], operands[3]);
        break;
      case Op.ShiftLeftLogical:
      case Op.ShiftRightLogical:
      case Op.ShiftRightArithmetic:
        operands[3] = this.wrapShift(operands[2], operands[3]);
        break;
      case Op.Switch:
        // naga picks a column of a uniform matCx2 with a switch whose default is unreachable. It becomes the last case.
        if (this.unreachableBlocks.has(operands[1])) operands[1] = operands.at(-1) as number;
    }
  }

  private boundChain(operands: number[]): void {
    const { module } = this;
    let type = module.get(module.pointeeOf(operands[2]));
    for (let at = 3; at < operands.length; at++) {
      const index = operands[at];
      if (type.op === Op.TypeStruct) {
        type = module.get(type.operands[1 + (module.constantValue(index) as number)]);
        continue;
      }
      const [, element, length] = type.operands;
      if (type.op === Op.TypeRuntimeArray) operands[at] = this.boundRuntimeIndex(operands[2], index);
      else {
        const count = type.op === Op.TypeArray ? (module.constantValue(length) as number) : length;
        operands[at] = this.belowCount(index, count);
      }
      type = module.get(element);
    }
  }

  /** A runtime-sized array is the last member of a buffer's struct. If it is empty, robust buffer access takes over. */
  private boundRuntimeIndex(pointer: number, index: number): number {
    const { module } = this;
    let buffer = pointer;
    while (module.get(buffer).op === Op.AccessChain) buffer = module.get(buffer).operands[2];
    const struct = module.get(module.pointeeOf(buffer));
    // Anything else is an array of bindings, which no layout can provide.
    if (struct.op !== Op.TypeStruct || module.constantValue(index) === 0) return index;
    return this.below(
      index,
      this.out.value(Op.ArrayLength, this.out.uint(), buffer, struct.operands.length - 2),
    );
  }

  /** The operands are a type, an id, the image, the coordinates with the layer, and perhaps a level or a sample. */
  private boundTexel(operands: number[]): void {
    const [, , image, coordinates, kind] = operands;
    const sizeType = this.out.uint(this.componentsOf(coordinates));
    if (kind === ImageOperand.Lod) {
      operands[5] = this.boundLevel(image, operands[5]);
      operands[3] = this.below(coordinates, this.query(Op.ImageQuerySizeLod, sizeType, image, operands[5]));
      return;
    }
    if (kind === ImageOperand.Sample)
      operands[5] = this.below(operands[5], this.query(Op.ImageQuerySamples, this.out.uint(), image));
    operands[3] = this.below(coordinates, this.query(Op.ImageQuerySize, sizeType, image));
  }

  private boundLevel(image: number, level: number): number {
    if (this.module.constantValue(level) === 0) return level;
    return this.below(level, this.query(Op.ImageQueryLevels, this.out.uint(), image));
  }

  /** WGSL shifts by the amount modulo the width. */
  private wrapShift(value: number, amount: number): number {
    const width = this.widthOf(value);
    if ((this.module.constantValue(amount) ?? width) < width) return amount;
    const components = this.componentsOf(amount);
    return this.out.value(
      Op.BitwiseAnd,
      this.out.uint(components),
      amount,
      this.out.constant(width - 1, components),
    );
  }

  private belowCount(index: number, count: number): number {
    if ((this.module.constantValue(index) ?? count) < count) return index;
    return this.min(index, this.out.constant(count - 1));
  }

  private below(value: number, limit: number): number {
    const components = this.componentsOf(limit);
    return this.min(
      value,
      this.out.value(Op.ISub, this.out.uint(components), limit, this.out.constant(1, components)),
    );
  }

  private min(value: number, most: number): number {
    const type = this.out.uint(this.componentsOf(most));
    const word = this.widthOf(value) === 32 ? value : this.out.value(Op.UConvert, type, value);
    return this.out.value(Op.ExtInst, type, this.glsl, UMIN, word, most);
  }

  private componentsOf(value: number): number {
    const { op, operands } = this.module.typeOf(value);
    return op === Op.TypeVector ? operands[2] : 1;
  }

  private widthOf(value: number): number {
    const type = this.module.typeOf(value);
    return (type.op === Op.TypeVector ? this.module.get(type.operands[1]) : type).operands[1];
  }

  private query(op: number, type: number, ...operands: number[]): number {
    const { ImageQuery } = SpirvCapability;
    if (!this.out.globals.some((global) => global.op === Op.Capability && global.operands[0] === ImageQuery))
      this.out.globals.unshift({ op: Op.Capability, operands: [ImageQuery] });
    return this.out.value(op, type, ...operands);
  }
}
