// Checks the imports in src/ against scripts/layers.js, and that no files import each other in a circle.
// Biome's noImportCycles would miss a circle that passes through a "#" name or an `import('./file.js').Type`.
import { Visitor } from 'rolldown/utils';
import { ALSO_IMPORTED, INNER_LAYERS, OUTER_LAYERS, PUBLIC_FILES, USER_CODE } from './layers.js';
import { report, Sources } from './sources.js';

const LAYERS = { ...INNER_LAYERS, ...OUTER_LAYERS };
const ORDER = Object.keys(LAYERS);

const sources = new Sources('.');

const isEntry = (file) => file === 'index.ts' || PUBLIC_FILES.includes(file);

function layerOf(file) {
  const matches = ORDER.filter((path) => (path.endsWith('/') ? file.startsWith(path) : file === path));
  return matches.sort((a, b) => b.length - a.length)[0];
}

/** The string literals that name a module. An import() of a computed name cannot be checked. */
function specifiersIn(file) {
  const names = [];
  const add = ({ source }) => names.push(source);
  new Visitor({
    ImportDeclaration: add,
    ImportExpression: add,
    ExportAllDeclaration: add,
    ExportNamedDeclaration: add,
    TSImportType: add,
    TSModuleDeclaration: ({ id }) => names.push({ ...id, isAugmented: true }),
  }).visit(sources.parse(file).program);
  return names.filter((node) => typeof node?.value === 'string');
}

/** Why `layer` may not import the package, or undefined if it may. */
function packageRefusal(layer, specifier) {
  const covers = (name) =>
    name === 'node:*' ? specifier.startsWith('node:') : `${specifier}/`.startsWith(`${name}/`);
  if (!LAYERS[layer].some(covers)) return `that is not among the packages of ${layer}`;
}

/** Why `layer` may not import the file, or undefined if it may. */
function fileRefusal(layer, file, { isAugmented }) {
  const target = layerOf(file);
  if (target === undefined) return 'that is in no layer';
  if (ORDER.indexOf(target) > ORDER.indexOf(layer)) return `${target} comes after ${layer}`;
  // TypeScript loses members when one interface is extended both in its own file and through a re-export.
  if (isAugmented)
    return isEntry(file) ? '`declare module` must name the file that declares the interface' : undefined;
  const isAllowed = PUBLIC_FILES.includes(file) || ALSO_IMPORTED[layer]?.includes(file);
  if (layer in OUTER_LAYERS && target in INNER_LAYERS && !isAllowed)
    return `${layer} may use only the public files of the inner layers, such as core.ts`;
}

function isExportedWhole(file, entry) {
  return sources
    .parse(entry)
    .program.body.some(
      ({ type, exportKind, source }) =>
        type === 'ExportAllDeclaration' &&
        exportKind !== 'type' &&
        sources.resolve(source.value, entry).includes(file),
    );
}

/** Why a file that is written as a user's may not import the target, or undefined if it may. */
function userRefusal(file, target) {
  const folder = Object.keys(USER_CODE).find((path) => file.startsWith(path));
  if (folder === undefined || target.startsWith(folder)) return undefined;
  const entry = USER_CODE[folder][target];
  if (entry === undefined)
    return `${folder} may use only what users can import, from ${Object.keys(USER_CODE[folder]).join(' and ')}`;
  if (!isExportedWhole(target, entry)) return `${entry} does not export all of that`;
}

function* refusedImports(file, specifiers) {
  const layer = layerOf(file);
  if (layer === undefined) return yield `src/${file} is in no layer. Add its folder to scripts/layers.js.`;
  for (const node of specifiers) {
    const targets = sources.resolve(node.value, file);
    const refusal =
      targets.length === 0
        ? packageRefusal(layer, node.value)
        : targets
            .map((target) => fileRefusal(layer, target, node) ?? userRefusal(file, target))
            .find(Boolean);
    if (refusal)
      yield `${sources.locate(file, node)} imports '${node.value}', but ${refusal}. See scripts/layers.js.`;
  }
}

/** The shortest chain of imports that leads from `start` back to it, found breadth first. */
function circleThrough(start, importsOf) {
  const chains = new Map([[start, [start]]]);
  for (const [file, chain] of chains) {
    for (const next of importsOf.get(file) ?? []) {
      if (next === start) return [...chain, start];
      if (!chains.has(next)) chains.set(next, [...chain, next]);
    }
  }
}

/** Enough circles to name every file that is in one, shortest first. */
function* circles(importsOf) {
  const all = [...importsOf.keys()].map((file) => circleThrough(file, importsOf)).filter(Boolean);
  const named = new Set();
  for (const circle of all.sort((a, b) => a.length - b.length)) {
    if (named.has(circle[0])) continue;
    for (const file of circle) named.add(file);
    yield `A circle of imports: ${circle.map((file) => `src/${file}`).join(' -> ')}`;
  }
}

const importsOf = new Map();
for (const file of sources.files) {
  const specifiers = specifiersIn(file);
  report([...refusedImports(file, specifiers)]);
  importsOf.set(
    file,
    specifiers.flatMap(({ value }) => sources.resolve(value, file)),
  );
}
report([...circles(importsOf)]);
