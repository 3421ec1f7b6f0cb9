import { createRequire } from 'node:module';
import type * as Naga from 'naga-wasm';
import { quote, RenderpipeError } from '../../base/errors.js';

let naga: typeof Naga | undefined;

/**
 * Compiles every entry point of a WGSL module to SPIR-V. The compiler is loaded by the first call.
 * Clip space stays as WGSL defines it: the back end flips the viewport instead.
 */
export function compileWgsl(source: string, label: string): Uint32Array {
  naga ??= createRequire(import.meta.url)('naga-wasm') as typeof Naga;
  try {
    // Vulkan leaves the size of a point undefined unless the shader writes it; in WGSL it is always 1.
    const flags = { adjustCoordinateSpace: false, forcePointSize: true };
    return naga.translate({ from: 'wgsl', to: 'spirv', source, options: { flags } });
  } catch (cause) {
    const report = cause instanceof naga.NagaError ? cause.formatted : String(cause);
    throw new RenderpipeError('RP_BAD_SHADER', `shader ${quote(label)} does not compile:\n${report}`, {
      cause,
    });
  }
}
