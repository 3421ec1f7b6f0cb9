// Rewrites the parts of WGSL that naga lacks into those that it has. Source without them stays as it is, and every
// line keeps its number. Names that start with `renderpipe_` are ours.
import { applyEdits, type Edit } from '../../../../rhi/wgsl/declarations.js';
import { unlessFaulty } from '../../../../rhi/wgsl/fault.js';
import { ModuleScope } from '../../../../rhi/wgsl/module-scope.js';
import { typeAbstractCalls } from './abstract-calls.js';
import { renameRayConstants, supplyBuiltIns } from './built-ins.js';
import { deferConstants } from './constants.js';
import { packHalfBitcasts } from './half-bitcasts.js';
import { specializePointers } from './pointers.js';
import { convertLaneIds, hideWorkgroupSizes } from './subgroups.js';
import { splitSwizzles } from './swizzles.js';

/** Those that ask naga for types come after those that make the source parse. */
const STEPS: readonly ((scope: ModuleScope) => Edit[])[] = [
  renameRayConstants,
  typeAbstractCalls,
  deferConstants,
  supplyBuiltIns,
  convertLaneIds,
  hideWorkgroupSizes,
  splitSwizzles,
  packHalfBitcasts,
  specializePointers,
];

export function lower(original: ModuleScope): string {
  let scope = original;
  for (const step of STEPS) {
    // What a step cannot read is left for naga to report.
    const edits = unlessFaulty(() => step(scope)) ?? [];
    if (edits.length > 0) scope = new ModuleScope(applyEdits(scope.source, edits));
  }
  return scope.source;
}
