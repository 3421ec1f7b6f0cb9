// We infer no types. naga tells them, in the error that it gives for a value of the wrong one.
import { WgslFault } from '../../../../rhi/wgsl/fault.js';
import { parseError } from '../naga.js';

/** A statement for `probedType`. */
export function probe(expression: string): string {
  return ` let renderpipe_probe: renderpipe_Probe = ${expression}; `;
}

/** The concrete type of the one probe in `source`. */
export function probedType(source: string): string {
  const report = parseError(`${source}\nstruct renderpipe_Probe { none: u32 }`) ?? '';
  const type = /^error: the type of `renderpipe_probe` .* but got `(.*)`/.exec(report)?.[1];
  if (type === undefined) throw new WgslFault('the source has a fault of its own');
  return type.replace('{AbstractInt}', 'i32').replace('{AbstractFloat}', 'f32');
}
