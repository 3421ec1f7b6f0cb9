// Decides which compiled modules share a file. Each chunk takes what its entries import statically and no earlier
// chunk has, so chunks form no cycle. A module is named by its path inside dist/.
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parseSync } from 'rolldown/utils';

/** The core only re-exports the device, and a page that draws nothing should not have to load it. */
const DEVICE = 'rhi/index.js';
const VULKAN_DRIVER = 'backends/vulkan/driver.js';
const DISK_CACHE = 'platform/disk-cache.js';
const THREAD_ENTRY = 'runtime/thread-entry.js';

function readModule(dist, file) {
  const text = readFileSync(join(dist, file), 'utf8');
  const { program, module } = parseSync(file, text);
  const local = (specifiers) =>
    specifiers.filter((name) => name?.startsWith('.')).map((name) => posix.join(posix.dirname(file), name));
  return {
    imports: local(program.body.map(({ source }) => source?.value)),
    loadsOnDemand: local(
      module.dynamicImports.map(({ moduleRequest: { start, end } }) => text.slice(start + 1, end - 1)),
    ),
    usesOwnUrl: module.importMetas.length > 0,
  };
}

/**
 * Returns each module's chunk, as the chunk's path, and the modules that a thread loads at its start but that stay
 * files of their own. A chunk that has the path of its entry replaces that file, which saves a load. A public entry
 * point cannot be replaced, since it would then export the chunk's inner names.
 */
export function planChunks(dist, manifest) {
  const inDist = (path) => posix.relative('dist', path);
  const exported = (name) => inDist(manifest.exports[name]);
  const inNode = (name) => inDist(manifest.imports[name].default);

  const modules = new Map();
  const moduleOf = (file) => modules.get(file) ?? modules.set(file, readModule(dist, file)).get(file);
  function importedFrom(entries, follows = () => true) {
    const found = new Set(entries);
    for (const file of found) for (const next of moduleOf(file).imports.filter(follows)) found.add(next);
    return [...found];
  }

  const chunkOf = new Map();
  function add(chunk, entries, follows) {
    // A module that finds files from its own URL must stay in its folder.
    const mayMove = (file) => !moduleOf(file).usesOwnUrl || posix.dirname(file) === posix.dirname(chunk);
    const files = importedFrom(entries, follows).filter((file) => !chunkOf.has(file) && mayMove(file));
    for (const file of files) chunkOf.set(file, chunk);
    return files;
  }

  // All that the render thread for three.js needs of the core.
  const errors = add('chunks/errors.js', ['base/errors.js', 'base/keys.js']);
  const core = add('chunks/core.js', [exported('.')], (file) => file !== DEVICE);
  // What a page shares with the Vulkan back end must not land in its chunks, or the page would load them.
  const vulkan = importedFrom([exported('./vulkan'), VULKAN_DRIVER]);
  const alsoInPages = importedFrom([exported('./webgpu'), 'backends/webgpu/driver.js']).filter((file) =>
    vulkan.includes(file),
  );
  // "sideEffects" in package.json names every .js file, so bundlers drop only this one when nothing uses it.
  const device = add('chunks/device.mjs', [DEVICE, 'rhi/driver/index.js', ...alsoInPages]);

  // The core imports Node's platform, so that takes nothing which imports the core, or which a page needs too.
  const separate = [THREAD_ENTRY, inNode('#worker-threads')];
  const shared = [...errors, ...core, ...importedFrom([inDist(manifest.imports['#worker-threads'].browser)])];
  const standsAlone = (file) => importedFrom([file]).every((each) => !shared.includes(each));
  const forNode = importedFrom(separate).filter((file) => !separate.includes(file) && standsAlone(file));
  add(inNode('#platform'), [inNode('#platform'), ...forNode]);

  // What every thread loads once it has a back end: all that is loaded on demand, but for a page's fallback.
  const host = [...device, ...core]
    .flatMap((file) => moduleOf(file).loadsOnDemand)
    .filter((file) => !file.includes('non-isolated') && !chunkOf.has(file));
  add(host[0], host);

  add('chunks/null.js', [exported('./null')]);
  // Filtered environments are kept there too, and loading one must not load Vulkan.
  add(DISK_CACHE, [DISK_CACHE]);
  add('chunks/vulkan.js', [exported('./vulkan')]);
  add(VULKAN_DRIVER, [VULKAN_DRIVER]);
  add('chunks/graph.js', [exported('./graph')]);
  add('chunks/scene.js', [exported('./scene')]);
  add('chunks/overlay.js', [exported('./overlay')]);
  return { chunkOf, separate };
}
