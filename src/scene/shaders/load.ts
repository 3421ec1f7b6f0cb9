import { spirv } from '#spirv';
import { device, type ShaderHandle } from '../../core.js';
import { listShaders } from './catalog.js';

/** A process-wide cache of the generated WGSL, made on first use. */
let sources: Record<string, string> | undefined;

function sourceOf(name: string): string {
  sources ??= listShaders();
  return sources[name];
}

/** A shader of the catalog has at most one entry point for each stage. */
export function entryPointOf(name: string, stage: 'vertex' | 'fragment' | 'compute'): string {
  return (sourceOf(name).match(`@${stage}[^{]*?fn (\\w+)`) as RegExpMatchArray)[1];
}

/** A shader of the catalog, in both forms, so that no back end has to load a compiler. */
export function createShader(name: string): ShaderHandle {
  const wgsl = sourceOf(name);
  if (!Object.hasOwn(spirv, name)) return device.createShader({ label: name, wgsl });
  const text = atob(spirv[name]);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return device.createShader({ label: name, wgsl, spirv: new Uint32Array(bytes.buffer) });
}
