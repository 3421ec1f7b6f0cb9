// naga gives every array and struct its offsets and strides, which Vulkan forbids in workgroup memory. So workgroup
// variables get plain copies of their types, and a whole array or struct is converted as it is loaded or stored.
import { Rewriter } from './rewriter.js';
import { type Instruction, Op, type SpirvModule, Storage } from './spirv.js';
import { typeSizes } from './type-sizes.js';

/** No device has this much workgroup memory, so pipelines will be refused. Converting it could take all memory. */
const MAX_BYTES = 250_000;

export function useWorkgroupTypes(module: SpirvModule): void {
  const bytesOf = typeSizes(module);
  const pointers = module.all(Op.TypePointer).filter(({ operands }) => operands[1] === Storage.Workgroup);
  if (pointers.length === 0 || pointers.some(({ operands }) => bytesOf(operands[2]) > MAX_BYTES)) return;
  const copies = copyTypes(module);
  const out = new Rewriter(module);

  const convert = (value: number, to: number): number => {
    const [from] = module.get(value).operands;
    if (from === to) return value;
    if (module.get(value).op === Op.ConstantNull) return out.zero(to);
    return out.value(Op.CompositeConstruct, to, ...convertParts(value, to));
  };
  const convertParts = (value: number, to: number): number[] => {
    const fromParts = partsOf(module, module.get(value).operands[0]);
    return partsOf(module, to).map((part, index) =>
      convert(out.value(Op.CompositeExtract, fromParts[index], value, index), part),
    );
  };

  for (const instruction of out.original) {
    const { op, operands } = instruction;
    if (op === Op.Load && copies.get(operands[0]) === module.pointeeOf(operands[2])) {
      const [type, id, pointer] = operands;
      const plain = out.value(Op.Load, module.pointeeOf(pointer), pointer);
      out.write(Op.CompositeConstruct, type, id, ...convertParts(plain, type));
      continue;
    }
    if (op === Op.Store && module.typeOf(operands[0]).operands[1] === Storage.Workgroup)
      operands[1] = convert(operands[1], module.pointeeOf(operands[0]));
    out.keep(instruction);
  }
  out.finish();
}

/** Points each workgroup pointer at a plain type, and gives the copy of each type that needed one. */
function copyTypes(module: SpirvModule): Map<number, number> {
  const copies = new Map<number, number>();
  const instructions: Instruction[] = [];
  const copyOf = (type: number): number => {
    const { op, operands } = module.get(type);
    if (op !== Op.TypeArray && op !== Op.TypeStruct) return type;
    if (!copies.has(type)) {
      // An array's length is a constant, which stays as it is.
      const copy = { op, operands: [module.newId(), ...operands.slice(1).map(copyOf)] };
      module.define(copy);
      instructions.push(copy);
      copies.set(type, copy.operands[0]);
    }
    return copies.get(type) as number;
  };
  for (const instruction of module.instructions) {
    const { op, operands } = instruction;
    if (op === Op.TypePointer && operands[1] === Storage.Workgroup) operands[2] = copyOf(operands[2]);
    instructions.push(instruction);
  }
  module.instructions = instructions;
  return copies;
}

/** The type of each member or element. */
function partsOf(module: SpirvModule, type: number): number[] {
  const { op, operands } = module.get(type);
  return op === Op.TypeStruct
    ? operands.slice(1)
    : Array(module.constantValue(operands[2])).fill(operands[1]);
}
