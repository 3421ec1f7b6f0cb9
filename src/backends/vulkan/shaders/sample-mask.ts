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
    const [pointerType, id, storage] = module.get(operands[0]).operands;
    wordPointers.set(id, pointerType);
    out.retype(id, storage, out.type(Op.TypeArray, module.pointeeOf(id), out.constant(1)));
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
