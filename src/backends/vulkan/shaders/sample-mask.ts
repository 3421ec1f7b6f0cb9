// naga declares `@builtin(sample_mask)` as one word, as WGSL does. Vulkan demands an array of words.
import { Rewriter } from './rewriter.js';
import { Decoration, Op, type SpirvModule } from './spirv.js';

const SAMPLE_MASK = 20;

export function useSampleMaskArrays(module: SpirvModule): void {
  const masks = module
    .all(Op.Decorate)
    .filter(({ operands }) => operands[1] === Decoration.BuiltIn && operands[2] === SAMPLE_MASK);
  if (masks.length === 0) return;
  const out = new Rewriter(module);
  const wordPointers = new Map<number, number>();
  for (const { operands } of masks) {
    const variable = module.get(operands[0]);
    const [pointerType, id, storage] = variable.operands;
    wordPointers.set(id, pointerType);
    const array = out.type(Op.TypeArray, module.pointeeOf(id), out.constant(1));
    variable.operands[0] = out.type(Op.TypePointer, storage, array);
    // It must follow its new type.
    out.globals.push(...out.globals.splice(out.globals.indexOf(variable), 1));
  }
  for (const instruction of out.original) {
    const { op, operands } = instruction;
    const at = op === Op.Load ? 2 : 0;
    const type = op === Op.Load || op === Op.Store ? wordPointers.get(operands[at]) : undefined;
    if (type) operands[at] = out.value(Op.AccessChain, type, operands[at], out.constant(0));
    out.keep(instruction);
  }
  out.finish();
}
