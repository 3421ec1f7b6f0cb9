// What WGSL allows with subgroups, and naga does not.
import type { Edit } from '../../../../rhi/wgsl/declarations.js';
import type { ModuleScope } from '../../../../rhi/wgsl/module-scope.js';
import { Op, readString, type SpirvModule } from '../spirv.js';
import { argumentsOf, callsIn, insertAfter, replace, textOf } from './syntax.js';

const TAKES_LANE = /^(subgroupShuffle(Xor|Up|Down)?|subgroupBroadcast|quadBroadcast)$/;
const SIZE_HOLDER = 'renderpipe_size_';

/** naga takes a lane only as a `u32`, and makes an `i32` of a plain `1`. */
export function convertLaneIds(scope: ModuleScope): Edit[] {
  return scope.declarations.flatMap((declaration) =>
    callsIn(declaration, (name) => TAKES_LANE.test(name) && !scope.get(name)).flatMap((call) => {
      const { tokens } = declaration;
      const [, lane] = argumentsOf(tokens, call);
      return lane ? [insertAfter(tokens[lane[0] - 1], 'u32('), insertAfter(tokens[lane[1]], ')')] : [];
    }),
  );
}

/**
 * naga gives the ids of subgroups only to workgroups of one dimension. So an empty entry point holds the size while
 * naga runs, and `restoreWorkgroupSizes` gives it back.
 */
export function hideWorkgroupSizes(scope: ModuleScope): Edit[] {
  if (!/subgroup_(invocation_)?id/.test(scope.source)) return [];
  return scope.entryPoints('compute').flatMap(({ name, attributes, end }) => {
    const size = attributes.get('workgroup_size') ?? [];
    if (!size.some(({ text }) => text === ',')) return [];
    const holder = ` @compute @workgroup_size(${textOf(size)}) fn ${SIZE_HOLDER}${name}() {}`;
    return [replace(size, [0, size.length - 1], '1'), { start: end, end, text: holder }];
  });
}

export function restoreWorkgroupSizes(module: SpirvModule): void {
  const entries = new Map(
    module.all(Op.EntryPoint).map((entry) => [readString(entry.operands, 2)[0], entry]),
  );
  for (const [name, entry] of entries) {
    const holder = entries.get(SIZE_HOLDER + name);
    if (!holder) continue;
    const [wrong, right] = [entry, holder].map(({ operands: [, id] }) =>
      module.all(Op.ExecutionMode).find(({ operands }) => operands[0] === id),
    );
    wrong?.operands.splice(2, 3, ...(right?.operands.slice(2) ?? []));
    module.instructions = module.instructions.filter((each) => each !== holder && each !== right);
  }
}
