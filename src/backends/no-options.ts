import { quote, RenderpipeError } from '../base/errors.js';

/** For a back end that settings configure. Options such as `vulkan({ device })` would otherwise be ignored. */
export function refuseOptions(call: string, [options]: readonly unknown[]): void {
  const given = typeof options === 'string' ? [options] : Object.keys(options ?? {});
  if (given.length === 0) return;
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    `${call} takes no options, but got ${given.map(quote).join(', ')}. Pass settings such as "rhi.device" to start().`,
  );
}
