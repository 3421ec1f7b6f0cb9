// What each part of src/ may import. `npm run lint` enforces it, for types too (scripts/check-imports.js).
//
// A layer may import itself, the layers above it in this file, and the packages on its line. A file belongs to the
// longest path that matches it. "node:*" is any of Node's own modules, and a package's name covers its subpaths.

/** These layers may import any file of those above them. */
export const INNER_LAYERS = {
  'base/': [],
  'platform/': ['node:*', 'koffi'],
  'memory/': [],
  'schema/': [],
  'threads/': [],
  'trace/': [],
  'tasks/': [],
  'rhi/': [],
  'commands/': [],
  'non-isolated/': [],
  // A thread with a TypeScript entry loads the package by its name first, as that entry will.
  'runtime/': ['node:*', 'renderpipe'],
  'core.ts': [],
  'backends/': [],
  'backends/null/': [],
  'backends/vulkan/': ['node:*', 'koffi', 'naga-wasm'],
  'backends/webgpu/': ['webgpu'],
  'window/': ['node:*', 'koffi'],
  'system/': [],
};

/**
 * All that the outer layers may import from the inner ones. That they need no more shows that the API is enough.
 * Only `declare module`, with which a layer adds its settings and error codes, names an inner file.
 */
export const PUBLIC_FILES = [
  'core.ts',
  'backends/null/index.ts',
  'backends/vulkan/index.ts',
  'backends/vulkan/settings.ts',
  'backends/webgpu/index.ts',
  // Plumbing that any program could write for itself. It knows nothing of the runtime.
  'platform/disk-cache.ts',
  'system/index.ts',
  'trace/index.ts',
  'window/index.ts',
];

/** Inner files that one outer layer may import too. */
export const ALSO_IMPORTED = {
  // It has a copy of the core to itself, and loads none of the user's.
  'gpu/': ['base/errors.ts', 'base/keys.ts', 'rhi/wgsl/declarations.ts', 'window/presenters.ts'],
  // A page with only three.js's render thread loads no runtime.
  'three/': ['base/errors.ts', 'base/keys.ts'],
};

/**
 * Folders that are written as a user would write them. Each may import only itself, these files, and its layer's
 * packages. Each of the files is exported whole by the entry point beside it.
 */
export const USER_CODE = {
  'scene/built-in/': { 'core.ts': 'index.ts', 'scene/components/index.ts': 'scene/index.ts' },
};

export const OUTER_LAYERS = {
  'render-graph/': [],
  'model/': [],
  'gltf/': [
    'node:*',
    '@gltf-transform/core',
    'draco3d',
    'ktx2-encoder',
    'meshoptimizer',
    'sharp',
    'valibot',
    'wgpu-matrix',
  ],
  'scene/shaders/spirv.ts': ['node:fs', 'node:zlib'],
  'scene/': ['fflate', 'hdrify', 'wgpu-matrix'],
  'overlay/': ['fontkit'],
  'studio/': ['node:*', 'color-string', 'sharp', 'wgpu-matrix'],
  'index.ts': [],
  'gpu/': ['node:*', 'sharp'],
  'three/': ['three'],
  'vite/': ['node:*'],
  'programs/': ['node:*'],
  'apps/': ['wgpu-matrix'],
  'apps/cli/': ['node:*', 'bullmq', 'cli-progress', 'commander', 'ioredis', 'sharp', 'valibot'],
};
