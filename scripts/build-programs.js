// Bundles the command line and the studio's process, with V8's bytecode. src/programs/load.cts loads them, and says why.
// Other threads, and users' programs, import the modules in dist/ as they are. Runs after build-chunks.js.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import MagicString from 'magic-string';
import { rolldown } from 'rolldown';
import { Visitor } from 'rolldown/utils';
import loader from '../dist/programs/load.cjs';

const dist = fileURLToPath(new URL('../dist', import.meta.url));
const folder = join(dist, 'programs');
const inDist = (id) => relative(dist, id).replaceAll(sep, '/');

/** By the file that starts each. The first is the one that "bin" in package.json names. */
const PROGRAMS = {
  'cli/main.js': { name: 'cli', entry: 'apps/cli/main.js' },
  'programs/start-studio.cjs': { name: 'studio', entry: 'studio/process/main.js' },
};

/** The packages of plain JavaScript that a picture needs. Any other is loaded from where it is installed. */
const BUNDLED =
  /^(@gltf-transform\/core|cli-progress|color-string|commander|meshoptimizer|valibot|wgpu-matrix)(\/|$)/;

/** These share a file with all that they import, since a use of another file's export is a call of a getter. */
const HOT = ['chunks/scene.js', 'rhi/driver-host.js'];

const isOurs = (id) => id.startsWith(dist + sep);
const isExternal = (id, importer) =>
  isOurs(importer ?? '') && /^[@a-z][\w@./-]*$/.test(id) && !BUNDLED.test(id);
const entries = Object.values(PROGRAMS).map(({ entry }) => entry);

/** Rewrites what only an ES module can do. */
const asScript = {
  name: 'as-script',
  transform(code, id) {
    const isEntry = entries.includes(inDist(id));
    if (!isOurs(id) || !(isEntry || /import[.(]/.test(code))) return null;
    const [text, program] = [new MagicString(code), this.parse(code)];
    const meta = `({ url: $host.urlOf(${JSON.stringify(inDist(id))}), resolve: $host.resolve })`;
    new Visitor({
      MetaProperty: ({ meta: { name }, start, end }) => name === 'import' && text.overwrite(start, end, meta),
      ImportExpression({ source: { value }, start }) {
        if (value === undefined || value.startsWith('node:') || isExternal(value, id))
          text.overwrite(start, start + 'import'.length, '$host.import');
      },
    }).visit(program);
    // An entry awaits at its top level.
    if (isEntry) {
      const imports = program.body.filter(({ type }) => type === 'ImportDeclaration');
      text.appendLeft(imports.at(-1).end, '\n(async () => {').append('\n})();');
    }
    return text.toString();
  },
};

/** With two bytes for each character, the source would take twice the memory. */
const inAscii = (code) =>
  code.replace(/[^\0-\x7f]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

function licencesOf(ids) {
  const packages = new Set(
    ids.flatMap((id) => id.match(/.*node_modules[/\\](@[^/\\]+[/\\])?[^/\\]+/)?.[0] ?? []),
  );
  const texts = [...packages].sort().map((path) => {
    const { name, version } = JSON.parse(readFileSync(join(path, 'package.json'), 'utf8'));
    const file = readdirSync(path).find((each) => /^licen[cs]e/i.test(each));
    return `${name} ${version}\n\n${readFileSync(join(path, file), 'utf8')}`;
  });
  return texts.join('\n\n');
}

const bundle = await rolldown({
  input: Object.fromEntries(Object.values(PROGRAMS).map(({ name, entry }) => [name, join(dist, entry)])),
  plugins: [asScript],
  platform: 'node',
  external: isExternal,
  logLevel: 'silent',
});
const { output } = await bundle.generate({
  format: 'cjs',
  entryFileNames: '[name].bundle.cjs',
  chunkFileNames: '[name].bundle.cjs',
  comments: false,
  strict: true,
  codeSplitting: { groups: [{ name: 'renderer', test: (id) => HOT.includes(inDist(id)) }] },
});

for (const { fileName, code } of output) {
  const file = join(folder, fileName);
  writeFileSync(file, `(function (exports, require, $host) {${inAscii(code)}\n})`);
  // Every function is compiled now, but V8 accepts the result only under the flags that it was saved with.
  setFlagsFromString('--no-lazy');
  const script = loader.compile(file);
  setFlagsFromString('--lazy');
  loader.saveBytecode(file, script);
}
writeFileSync(join(folder, 'LICENSES.txt'), licencesOf(output.flatMap(({ moduleIds }) => moduleIds)));

mkdirSync(join(dist, 'cli'), { recursive: true });
writeFileSync(join(dist, 'cli/package.json'), '{ "type": "commonjs" }\n');
for (const [file, { name, entry }] of Object.entries(PROGRAMS)) {
  const load = `./${relative(dirname(file), 'programs/load.cjs').replaceAll(sep, '/')}`;
  const code = `#!/usr/bin/env node\nrequire('${load}').run('${name}.bundle.cjs', '${entry}');\n`;
  writeFileSync(join(dist, file), code, { mode: 0o755 });
}
