// Puts hdrify's OpenEXR codecs into the one module that imports them, with their licences. They run on Node 20, but
// the package asks for Node 26, so as a dependency it would warn every user who installs. Runs after tsc.
// As with naga-wasm, its `engines` entry is left out of the lock file, so that `npm ci` gives no warning either.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const root = fileURLToPath(new URL('..', import.meta.url));
const folder = join(root, 'dist/scene/environment');
const codecs = join(folder, 'formats/exr-codecs.js');
const inflate = join(folder, 'formats/inflate.js');

// Minifiers can keep a comment that starts like this.
const licence = (name) => `/*! ${name}\n${readFileSync(join(root, 'node_modules', name, 'LICENSE'))} */`;

const boundInflation = {
  name: 'bound-inflation',
  resolveId: (id, importer) => (id === 'fflate' && importer !== inflate ? inflate : null),
};

await build({
  input: codecs,
  plugins: [boundInflation],
  // For Node, fflate would import worker_threads, which a page lacks and nothing here needs.
  platform: 'browser',
  logLevel: 'silent',
  output: { file: codecs, comments: false, postBanner: ['hdrify', 'fflate'].map(licence).join('\n') },
});
// Nothing in the package may name a development dependency.
for (const file of [`${codecs}.map`, inflate, `${inflate}.map`]) rmSync(file);

// The disk cache's keys include this hash of all the code that takes part in decoding and filtering.
const modules = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.js'));
const version = createHash('sha256');
for (const name of modules.sort()) version.update(readFileSync(join(folder, name)));
writeFileSync(join(folder, 'version.js'), `export const version = '${version.digest('hex')}';\n`);
