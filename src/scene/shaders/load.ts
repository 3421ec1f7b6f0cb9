import { spirvOf } from '#spirv';
import {
  type BindGroupLayoutHandle,
  type ComputePipelineHandle,
  device,
  type ShaderHandle,
} from '../../core.js';

/** Two 32-bit hashes and the length, by which the build files the SPIR-V of a shader. */
export function hashOf(wgsl: string): string {
  let [low, high] = [0x811c9dc5, 0x2545f491];
  for (let i = 0; i < wgsl.length; i++) {
    low = Math.imul(low ^ wgsl.charCodeAt(i), 0x01000193);
    high = Math.imul((high ^ (high >>> 15)) + wgsl.charCodeAt(i), 0x85ebca6b);
  }
  return [low >>> 0, high >>> 0, wgsl.length].map((word) => word.toString(36)).join('-');
}

/** With its SPIR-V if the build has compiled this very text, so that no back end has to load a compiler. */
export function createShader(label: string, wgsl: string): ShaderHandle {
  return device.createShader({ label, wgsl, spirv: spirvOf(hashOf(wgsl)) });
}

/** For a shader that no other pipeline uses. */
export function createComputePipeline(
  label: string,
  wgsl: string,
  layout: BindGroupLayoutHandle,
): ComputePipelineHandle {
  const module = createShader(label, wgsl);
  try {
    const compute = { module, entryPoint: 'computeMain' };
    return device.createComputePipeline({ label, layout: [layout], compute });
  } finally {
    device.release(module);
  }
}
