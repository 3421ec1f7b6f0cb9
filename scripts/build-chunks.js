// Joins the compiled modules into a few large files, and leaves each module as a re-export from its file.
// Every thread loads the core for itself, and Node takes far longer over many small modules than over the same code
// in one (benchmark: startup).
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { layout } from '../dist/memory/views.js';
import { foldLayouts } from './fold-layouts.js';
import { keepConstantsLocal } from './local-constants.js';

const dist = fileURLToPath(new URL('../dist', import.meta.url));

/** Each chunk takes what its root imports statically and no earlier chunk has, so chunks form no cycle. */
const ROOTS = {
  core: 'index.js',
  'node-platform': 'platform/node.js',
  device: 'rhi/index.js',
  'rhi-driver': 'rhi/driver/index.js',
  'rhi-host': 'rhi/driver-host.js',
  null: 'backends/null/index.js',
  'vulkan-entry': 'backends/vulkan/index.js',
  vulkan: 'backends/vulkan/driver.js',
  graph: 'render-graph/index.js',
  scene: 'scene/index.js',
};

const chunkOf = new Map();
/** The core only re-exports the device, and a page that draws nothing should not have to load it. */
const DEVICE = join(dist, ROOTS.device);

function claim(file, chunk, visited = new Set()) {
  if (chunkOf.has(file) || visited.has(file) || (file === DEVICE && chunk === 'core')) return;
  visited.add(file);
  const source = readFileSync(file, 'utf8');
  // A module that finds files from its own URL must stay where it is.
  if (!/^(?!\s*(?:\/\/|\/?\*|")).*import\.meta/m.test(source)) chunkOf.set(file, chunk);
  for (const [, path] of source.matchAll(/^(?:import|export)\b[^;(]*?'(\.[^']+)';/gm))
    claim(join(dirname(file), path), chunk, visited);
}
for (const [chunk, root] of Object.entries(ROOTS)) claim(join(dist, root), chunk);
// Every thread that loads the host loads this too.
claim(join(dist, 'runtime/wiring-rhi.js'), 'rhi-host');
// These import both the core and the device, and so belong to neither.
for (const file of ['index.js', 'core.js', 'scene/settings.js']) chunkOf.set(join(dist, file), null);
// These stay where they are, but import straight from the chunks.
for (const file of ['runtime/worker-threads-node.js', 'runtime/thread-entry.js'])
  chunkOf.set(join(dist, file), null);

// No other thread starts until the supervisor has, so it gets a file of its own with only what it uses.
const supervisor = join(dist, 'runtime/supervisor-entry.js');
await build({
  input: supervisor,
  platform: 'node',
  external: ['koffi'],
  logLevel: 'silent',
  output: { file: supervisor },
});

await build({
  plugins: [foldLayouts(layout), keepConstantsLocal()],
  input: Object.fromEntries(
    [...chunkOf.keys()].map((file) => [file.slice(dist.length + 1, -'.js'.length), file]),
  ),
  external: (id, importer) => importer !== undefined && !chunkOf.has(resolve(dirname(importer), id)),
  treeshake: false,
  preserveEntrySignatures: 'allow-extension',
  logLevel: 'silent',
  output: {
    dir: dist,
    // "sideEffects" in package.json names every .js file, so bundlers drop only this one when nothing uses it.
    chunkFileNames: ({ name }) => (name === 'device' ? 'chunks/device.mjs' : 'chunks/[name].js'),
    minifyInternalExports: false,
    comments: { jsdoc: false },
    codeSplitting: {
      includeDependenciesRecursively: false,
      groups: [{ name: (id) => chunkOf.get(id) ?? null }],
    },
  },
});
