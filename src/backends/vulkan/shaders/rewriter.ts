import { type Instruction, Op, type SpirvModule } from './spirv.js';

/** SPIR-V forbids declaring one of these twice. */
const UNIQUE_TYPES = [Op.TypeVoid, Op.TypeBool, Op.TypeInt, Op.TypeVector, Op.TypeFunction];

/** Writes a module's functions anew, and adds the types and constants that the new code needs. */
export class Rewriter {
  /** All that comes before the first function. */
  readonly globals: Instruction[];
  readonly original: readonly Instruction[];
  private readonly module: SpirvModule;
  private readonly code: Instruction[] = [];
  /** Types and constants, by opcode and operands. */
  private readonly declared = new Map<string, number>();

  constructor(module: SpirvModule) {
    const firstFunction = module.instructions.findIndex(({ op }) => op === Op.Function);
    this.module = module;
    this.globals = module.instructions.slice(0, firstFunction);
    this.original = module.instructions.slice(firstFunction);
    for (const { op, operands } of this.globals)
      if (UNIQUE_TYPES.includes(op)) this.declared.set(`${op} ${operands.slice(1)}`, operands[0]);
  }

  finish(): void {
    this.module.instructions = this.globals.concat(this.code);
  }

  keep(instruction: Instruction): void {
    this.code.push(instruction);
  }

  write(op: number, ...operands: number[]): void {
    this.append(this.code, { op, operands });
  }

  /** Writes an instruction that makes a value, and gives its id. */
  value(op: number, type: number, ...operands: number[]): number {
    const id = this.module.newId();
    this.write(op, type, id, ...operands);
    return id;
  }

  type(op: number, ...operands: number[]): number {
    return this.declare(op, [], operands);
  }

  /** A type of its own, which may be decorated. */
  newType(op: number, ...operands: number[]): number {
    const id = this.module.newId();
    this.append(this.globals, { op, operands: [id, ...operands] });
    return id;
  }

  /** Declares a global variable. */
  variable(storage: number, type: number): number {
    const operands = [this.type(Op.TypePointer, storage, type), this.module.newId(), storage];
    this.append(this.globals, { op: Op.Variable, operands });
    return operands[1];
  }

  /** Gives a global variable another type, which it must then come after. */
  retype(id: number, storage: number, type: number): void {
    const variable = this.module.get(id);
    variable.operands.splice(0, 3, this.type(Op.TypePointer, storage, type), id, storage);
    this.globals.push(...this.globals.splice(this.globals.indexOf(variable), 1));
  }

  decorate(op: number, ...operands: number[]): void {
    const others = this.globals.findIndex((instruction) => instruction.op === Op.Decorate);
    this.globals.splice(others, 0, { op, operands });
  }

  uint(components = 1): number {
    const scalar = this.type(Op.TypeInt, 32, 0);
    return components === 1 ? scalar : this.type(Op.TypeVector, scalar, components);
  }

  constant(value: number, components = 1): number {
    const scalar = this.declare(Op.Constant, [this.uint()], [value]);
    if (components === 1) return scalar;
    return this.declare(Op.ConstantComposite, [this.uint(components)], Array(components).fill(scalar));
  }

  zero(type: number): number {
    return this.declare(Op.ConstantNull, [type], []);
  }

  /** Finds or adds a type or a constant, given the operands on each side of its id. */
  private declare(op: number, before: number[], after: number[]): number {
    const key = `${op} ${[...before, ...after]}`;
    let id = this.declared.get(key);
    if (id === undefined) {
      id = this.module.newId();
      this.declared.set(key, id);
      this.append(this.globals, { op, operands: [...before, id, ...after] });
    }
    return id;
  }

  private append(section: Instruction[], instruction: Instruction): void {
    this.module.define(instruction);
    section.push(instruction);
  }
}
