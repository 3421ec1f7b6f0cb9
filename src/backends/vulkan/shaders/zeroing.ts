// Variables start as zeros. naga writes each as one constant, which a driver unrolls into a store for every element:
// lavapipe and SwiftShader then take many seconds to compile 32 kB of workgroup memory. Large ones get a loop instead.
import { functionsOf, usedBy } from './calls.js';
import { Rewriter } from './rewriter.js';
import { type Instruction, Op, type SpirvModule } from './spirv.js';
import { typeSizes } from './type-sizes.js';

const LARGE_BYTES = 1024;
/** As much as the largest matrix. Less would waste turns, of which lavapipe gives a shader's loops 65,535 in all. */
const BYTES_PER_TURN = 64;
const NO_FLAGS = 0;
const DONT_UNROLL = 2;

export function zeroInLoops(module: SpirvModule): void {
  new ZeroingPass(module).run();
}

class ZeroingPass {
  private readonly module: SpirvModule;
  private readonly out: Rewriter;
  private readonly bytesOf: (type: number) => number;
  /** For each type of pointer, the function that zeroes what it points to. A call needs no new block in its caller. */
  private readonly functions = new Map<number, number>();
  private block = 0;

  constructor(module: SpirvModule) {
    this.module = module;
    this.out = new Rewriter(module);
    this.bytesOf = typeSizes(module);
  }

  run(): void {
    const { module, out } = this;
    const privates = out.globals.flatMap((instruction) => this.takeInitializer(instruction));
    const entryPoints = module.all(Op.EntryPoint).map(({ operands }) => operands[1]);
    const bodies = functionsOf(module);
    let waiting: number[] = [];
    for (const instruction of out.original) {
      const { op, operands } = instruction;
      if (op === Op.Function && entryPoints.includes(operands[1])) {
        const used = usedBy(bodies, operands[1]);
        waiting = privates.filter((id) => used.has(id));
      } else if (op === Op.Variable) waiting.push(...this.takeInitializer(instruction));
      // A function's variables must come first in its first block.
      else if (op !== Op.Label) for (const variable of waiting.splice(0)) this.call(variable);

      if (op === Op.Store && this.isLargeZero(operands[0], operands[1])) this.call(operands[0]);
      else out.keep(instruction);
    }
    for (const [pointerType, id] of this.functions) this.writeFunction(pointerType, id);
    out.finish();
  }

  private isLargeZero(pointer: number, value: number): boolean {
    const { module } = this;
    const isVariable = module.get(pointer).op === Op.Variable;
    return (
      isVariable &&
      module.get(value).op === Op.ConstantNull &&
      this.bytesOf(module.pointeeOf(pointer)) > LARGE_BYTES
    );
  }

  /** Removes a variable's initializer if a loop is to replace it, and then gives the variable. */
  private takeInitializer({ op, operands }: Instruction): number[] {
    if (op !== Op.Variable || !this.isLargeZero(operands[1], operands[3])) return [];
    operands.pop();
    return [operands[1]];
  }

  private call(variable: number): void {
    const [pointerType] = this.module.get(variable).operands;
    const id = this.functions.get(pointerType) ?? this.module.newId();
    this.functions.set(pointerType, id);
    this.out.value(Op.FunctionCall, this.out.type(Op.TypeVoid), id, variable);
  }

  private writeFunction(pointerType: number, id: number): void {
    const { out } = this;
    const nothing = out.type(Op.TypeVoid);
    out.write(Op.Function, nothing, id, NO_FLAGS, out.type(Op.TypeFunction, nothing, pointerType));
    const pointer = out.value(Op.FunctionParameter, pointerType);
    this.label(this.module.newId());
    this.zero(pointer);
    out.write(Op.Return);
    out.write(Op.FunctionEnd);
  }

  private zero(pointer: number): void {
    const { module, out } = this;
    const [, storage, type] = module.typeOf(pointer).operands;
    const { op, operands } = module.get(type);
    const zeroPart = (partType: number, index: number) =>
      this.zero(out.value(Op.AccessChain, out.type(Op.TypePointer, storage, partType), pointer, index));
    if (this.bytesOf(type) <= BYTES_PER_TURN) out.write(Op.Store, pointer, out.zero(type));
    else if (op === Op.TypeStruct) {
      for (const [index, member] of operands.slice(1).entries()) zeroPart(member, out.constant(index));
    } else {
      const [, element, length] = operands;
      const step = Math.ceil(BYTES_PER_TURN / this.bytesOf(element));
      // The last turn may reach past the end. The pass that bounds accesses comes after this one.
      this.loop(module.constantValue(length) as number, step, (first) => {
        for (let offset = 0; offset < step; offset++)
          zeroPart(element, out.value(Op.IAdd, out.uint(), first, out.constant(offset)));
      });
    }
  }

  private loop(count: number, step: number, writeBody: (counter: number) => void): void {
    const { out } = this;
    const [header, body, continuing, merge, next] = Array.from({ length: 5 }, () => this.module.newId());
    const before = this.block;
    this.branchTo(header);
    const counter = out.value(Op.Phi, out.uint(), out.constant(0), before, next, continuing);
    out.write(Op.LoopMerge, merge, continuing, DONT_UNROLL);
    this.branchTo(body);
    writeBody(counter);
    this.branchTo(continuing);
    out.write(Op.IAdd, out.uint(), next, counter, out.constant(step));
    const hasMore = out.value(Op.ULessThan, out.type(Op.TypeBool), next, out.constant(count));
    out.write(Op.BranchConditional, hasMore, header, merge);
    this.label(merge);
  }

  private branchTo(block: number): void {
    this.out.write(Op.Branch, block);
    this.label(block);
  }

  private label(block: number): void {
    this.out.write(Op.Label, block);
    this.block = block;
  }
}
