// WebGPU lets a fragment shader write a location that has no target. Vulkan's validation layer warns of each such draw.
import { Decoration, Op, readString, type SpirvModule, Storage } from './spirv.js';

/** Removes outputs from the entry point at `index`. The module must be naga's, which only ever stores them whole. */
export function dropOutputs(module: SpirvModule, index: number, locations: readonly number[]): void {
  const entry = module.all(Op.EntryPoint)[index].operands;
  const variables = entry.splice(readString(entry, 2)[1]);
  const dropped = module
    .all(Op.Decorate)
    .filter(({ operands }) => operands[1] === Decoration.Location && locations.includes(operands[2]))
    .map(({ operands }) => operands[0])
    .filter((id) => variables.includes(id) && module.get(id).operands[2] === Storage.Output);
  entry.push(...variables.filter((id) => !dropped.includes(id)));
  module.instructions = module.instructions.filter(({ op, operands }) => {
    if (op === Op.Variable) return !dropped.includes(operands[1]);
    return !(op === Op.Name || op === Op.Decorate || op === Op.Store) || !dropped.includes(operands[0]);
  });
}
