// What a back end needs in order to compile WGSL.
export type { CompilerMessage } from '../../base/errors.js';
export { compileError } from '../wgsl/line-marks.js';

/** In place of a shader's handle, in the stages of a stand-in pipeline. Its source is `STAND_IN_WGSL`. */
export const STAND_IN_MODULE = 0;

/** Every vertex lies outside the view. */
export const STAND_IN_WGSL = `
@vertex fn vertexMain() -> @builtin(position) vec4f { return vec4f(2, 2, 2, 1); }
@fragment fn fragmentMain() {}`;
