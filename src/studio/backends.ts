import { existsSync } from 'node:fs';
import { nullBackend } from '../backends/null/index.js';
import { vulkan } from '../backends/vulkan/index.js';
import { webgpu } from '../backends/webgpu/index.js';
import { type Backend, Worker } from '../core.js';
import type { StudioOptions } from './api.js';

/**
 * Dawn refuses Mesa's software driver, so on Linux it is also offered the one that Chromium brings. A GPU still
 * wins.
 */
function offerSwiftShader(): void {
  const manifest = '/usr/lib/chromium/vk_swiftshader_icd.json';
  if (existsSync(manifest)) process.env.VK_ADD_DRIVER_FILES ??= manifest;
}

type BackendName = NonNullable<StudioOptions['backend']>;

/** For a process of our own, since it may change the environment. */
export function backendNamed(name: BackendName): Backend {
  if (name === 'webgpu') offerSwiftShader();
  return { vulkan, webgpu, null: nullBackend }[name]();
}

/** The entry of the threads of a runtime that draws scenes. */
export function workerFor(name: BackendName): () => Worker {
  return () => new Worker(new URL(`./workers/${name}.js`, import.meta.url), { type: 'module' });
}
