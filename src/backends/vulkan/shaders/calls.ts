import { type Instruction, Op, type SpirvModule } from './spirv.js';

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

/** The instructions of each function, by its id. */
export function functionsOf(module: SpirvModule): Map<number, Instruction[]> {
  const functions = new Map<number, Instruction[]>();
  let body: Instruction[] = [];
  for (const instruction of module.instructions) {
    if (instruction.op === Op.Function) {
      body = [];
      functions.set(instruction.operands[1], body);
    } else body.push(instruction);
  }
  return functions;
}

/** A function's id, and those of the functions and variables that it uses, itself or through calls. */
export function usedBy(functions: ReadonlyMap<number, readonly Instruction[]>, main: number): Set<number> {
  const used = new Set([main]);
  for (const id of used) for (const next of functions.get(id)?.flatMap(reachedBy) ?? []) used.add(next);
  return used;
}
