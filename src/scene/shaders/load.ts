import { spirv } from '#spirv';
import { device, type ShaderHandle } from '../../runtime/index.js';
import { listShaders } from './catalog.js';

let sources: Record<string, string> | undefined;

/** A shader of the catalog, in both forms, so that no back end has to load a compiler. */
export function createShader(name: string): ShaderHandle {
  sources ??= listShaders();
  if (!Object.hasOwn(spirv, name)) return device.createShader({ label: name, wgsl: sources[name] });
  const text = atob(spirv[name]);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return device.createShader({ label: name, wgsl: sources[name], spirv: new Uint32Array(bytes.buffer) });
}
