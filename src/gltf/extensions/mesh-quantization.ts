import { defineExtension } from './extension.js';

/** Allows integer vertex attributes. It has no JSON, and accessors.ts converts every component type anyway. */
export const meshQuantization = defineExtension({ name: 'KHR_mesh_quantization', schemas: {} });
