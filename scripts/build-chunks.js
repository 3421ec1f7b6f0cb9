// Joins the compiled modules into a few large files, and leaves each module as a re-export from its file.
// Every thread loads the core for itself, and Node takes far longer over many small modules than over the same code
// in one (benchmark: startup).
import { readFileSync, rmSync } from 'node:fs';
import { dirname, join, posix, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import MagicString from 'magic-string';
import { rolldown } from 'rolldown';
import { parseAst } from 'rolldown/parseAst';
import { settingsTable } from '../dist/index.js';
import { layout } from '../dist/memory/views.js';
import { foldLayouts } from './fold-layouts.js';
import { keepConstantsLocal } from './local-constants.js';
import { moveDescriptions } from './move-descriptions.js';
import { planChunks } from './plan-chunks.js';

const dist = fileURLToPath(new URL('../dist', import.meta.url));
const inDist = (id) => relative(dist, id).replaceAll(sep, '/');
const manifest = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));

const { chunkOf, separate } = planChunks(dist, manifest);
const chunks = [...new Set(chunkOf.values())];

const MAP_COMMENT = /\n\/\/# sourceMappingURL=\S+\s*$/;
/** The package ships src/, so the maps need no copy of it. */
const MAPS = { sourcemap: true, sourcemapExcludeSources: true };

/** Has the maps lead on through tsc's own, to src/. */
const readMaps = {
  name: 'read-maps',
  load: (id) => ({
    code: readFileSync(id, 'utf8').replace(MAP_COMMENT, '\n'),
    map: readFileSync(`${id}.map`, 'utf8'),
  }),
};

/** An import() goes on naming the module's own path, from wherever the importer has moved to. */
const keepDynamicImports = {
  name: 'keep-dynamic-imports',
  resolveDynamicImport(id, importer) {
    if (!id.startsWith('.')) return { id, external: true };
    const from = chunkOf.get(inDist(importer)) ?? inDist(importer);
    const path = posix.relative(posix.dirname(from), inDist(resolve(dirname(importer), id)));
    return { id: path.startsWith('.') ? path : `./${path}`, external: true };
  },
};

/** A chunk that only re-exports a later one gets a bare import of it, which would be a cycle. */
const importOnlyEarlierChunks = {
  name: 'import-only-earlier-chunks',
  renderChunk(code, { fileName }) {
    if (!chunks.includes(fileName)) return null;
    const later = chunks.slice(chunks.indexOf(fileName) + 1);
    const text = new MagicString(code);
    for (const { source, specifiers, start, end } of parseAst(code).body) {
      if (!source || !later.includes(posix.join(posix.dirname(fileName), source.value))) continue;
      if (specifiers.length > 0) this.error(`${fileName} needs a later chunk: ${code.slice(start, end)}`);
      text.remove(start, end);
    }
    return { code: text.toString(), map: text.generateMap({ hires: 'boundary' }) };
  },
};

/** No other thread starts until the supervisor has, so it gets a file of its own with only what it uses. */
async function bundleSupervisor() {
  const file = join(dist, 'runtime/supervisor-entry.js');
  const bundle = await rolldown({
    input: file,
    plugins: [readMaps],
    platform: 'node',
    external: ['koffi'],
    logLevel: 'silent',
  });
  await bundle.write({ ...MAPS, file });
}

/** The re-export of an entry whose chunk takes its path is written with this suffix, checked and removed. */
const REPLACED = '.replaced';

async function bundleChunks() {
  const files = [...chunkOf.keys(), ...separate];
  const bundle = await rolldown({
    plugins: [
      readMaps,
      foldLayouts(layout),
      moveDescriptions(settingsTable, join(dist, 'index.js')),
      keepDynamicImports,
    ],
    input: Object.fromEntries(
      files.map((file) => [chunks.includes(file) ? file + REPLACED : file, join(dist, file)]),
    ),
    external: (id, importer) =>
      importer !== undefined && !chunkOf.has(inDist(resolve(dirname(importer), id))),
    treeshake: false,
    preserveEntrySignatures: 'allow-extension',
    logLevel: 'silent',
  });
  const options = {
    dir: dist,
    entryFileNames: '[name]',
    chunkFileNames: '[name]',
    minifyInternalExports: false,
    comments: { jsdoc: false },
    codeSplitting: {
      includeDependenciesRecursively: false,
      groups: [{ name: (id) => chunkOf.get(inDist(id)) ?? null }],
    },
  };
  const drafts = (await bundle.generate(options)).output.filter(({ fileName }) => chunks.includes(fileName));
  const plugins = [importOnlyEarlierChunks, keepConstantsLocal(drafts)];
  return (await bundle.write({ ...options, ...MAPS, plugins })).output;
}

function removeLeftovers(output) {
  for (const { fileName, type, code, map } of output) {
    // A re-export has no map, and tsc's no longer fits it.
    if (type === 'chunk' && !map) rmSync(join(dist, `${fileName}.map`), { force: true });
    if (!fileName.endsWith(REPLACED)) continue;
    if (code.includes(' as ') || code.split(' from ').length > 2)
      throw new Error(
        `${fileName}: its chunk does not export these names as they are, so rename one: ${code}`,
      );
    rmSync(join(dist, fileName));
  }
}

await bundleSupervisor();
removeLeftovers(await bundleChunks());
