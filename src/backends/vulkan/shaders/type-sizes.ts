import { Op, type SpirvModule } from './spirv.js';

interface Size {
  readonly bytes: number;
  readonly alignment: number;
}

const roundUp = (bytes: number, alignment: number) => Math.ceil(bytes / alignment) * alignment;

/** Gives the bytes that a type takes in the standard storage layout, by which Vulkan also counts workgroup memory. */
export function typeSizes(module: SpirvModule): (type: number) => number {
  const sizes = new Map<number, Size>();
  // Anything else, such as a boolean, takes a word.
  const sizeOf = (type: number) => sizes.get(type) ?? { bytes: 4, alignment: 4 };
  const repeated = ({ bytes, alignment }: Size, count: number) => ({
    bytes: roundUp(bytes, alignment) * count,
    alignment,
  });
  // A type is declared after those that it is made of.
  for (const { op, operands } of module.instructions) {
    if (op === Op.Function) break;
    if (op < Op.TypeInt || op > Op.TypeStruct) continue;
    const [id, part, count] = operands;
    if (op === Op.TypeInt || op === Op.TypeFloat) sizes.set(id, { bytes: part / 8, alignment: part / 8 });
    else if (op === Op.TypeVector) {
      const { bytes } = sizeOf(part);
      sizes.set(id, { bytes: bytes * count, alignment: bytes * roundUp(count, 2) });
    } else if (op === Op.TypeMatrix) sizes.set(id, repeated(sizeOf(part), count));
    else if (op === Op.TypeArray) sizes.set(id, repeated(sizeOf(part), module.constantValue(count) ?? 1));
    else if (op === Op.TypeStruct) {
      const members = operands.slice(1).map(sizeOf);
      const end = members.reduce((offset, member) => roundUp(offset, member.alignment) + member.bytes, 0);
      const alignment = members.reduce((most, member) => Math.max(most, member.alignment), 1);
      sizes.set(id, { bytes: roundUp(end, alignment), alignment });
    }
  }
  return (type) => sizeOf(type).bytes;
}
