// `layout: 'auto'`: joins the bindings that a pipeline's stages use into one layout for each group, as WebGPU does.
import { quote } from '../../base/errors.js';
import { fixedLimits } from '../descriptors.js';
import type { LayoutEntry } from '../driver/pipeline-descriptions.js';
import type { UsedBinding } from '../wgsl/bindings.js';
import { WgslFault } from '../wgsl/fault.js';
import { Checker } from './checker.js';
import { describeLayoutEntry } from './describe-layouts.js';

/** A binding that the RHI refuses is the shader's fault, and not the descriptor's. */
class BindingChecker extends Checker {
  private readonly variable: string;

  constructor(variable: string) {
    super(variable);
    this.variable = variable;
  }

  override fail(problem: string): never {
    throw new WgslFault(`for ${quote(this.variable)}, ${problem.replace(/\.$/, '')}`);
  }
}

/** `entry`, with what `other` needs of the same binding beyond it. */
function widened(entry: LayoutEntry, other: LayoutEntry): LayoutEntry {
  const { buffer, texture, storageTexture: storage } = entry;
  const filters = texture?.sampleType === 'unfilterable-float' && other.texture?.sampleType === 'float';
  const reads = storage?.access === 'write-only' && other.storageTexture?.access === 'read-write';
  return {
    ...entry,
    visibility: entry.visibility | other.visibility,
    buffer: buffer && {
      ...buffer,
      minBindingSize: Math.max(buffer.minBindingSize, other.buffer?.minBindingSize ?? 0),
    },
    texture: filters ? { ...texture, sampleType: 'float' } : texture,
    storageTexture: reads ? { ...storage, access: 'read-write' } : storage,
  };
}

/** The entries of each group up to the last that is used. */
export function defaultLayout(uses: readonly (UsedBinding & { visibility: number })[]): LayoutEntry[][] {
  const groups: Map<number, LayoutEntry>[] = [];
  for (const { name, group, binding, visibility, layout } of uses) {
    const check = new BindingChecker(name);
    check.integer('@group', group, 0, fixedLimits.maxBindGroups - 1);
    while (groups.length <= group) groups.push(new Map());
    const entry = describeLayoutEntry(check, { binding, visibility, ...layout });
    const earlier = groups[group].get(binding) ?? entry;
    const joined = widened(entry, earlier);
    if (JSON.stringify(joined) !== JSON.stringify(widened(earlier, entry)))
      check.fail(
        `@group(${group}) @binding(${binding}) is also used as something else. Give each its own binding.`,
      );
    groups[group].set(binding, joined);
  }
  return groups.map((entries) => [...entries.values()].sort((a, b) => a.binding - b.binding));
}
