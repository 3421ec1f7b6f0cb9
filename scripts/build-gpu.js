// Bundles the copy of the core that "renderpipe/gpu" runs on the caller's thread. src/gpu/runtime/core.ts says why.
// Its other threads import the modules in dist/ as they are. Runs after build-chunks.js.
import { join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import MagicString from 'magic-string';
import { rolldown } from 'rolldown';
import { Visitor } from 'rolldown/utils';

const dist = fileURLToPath(new URL('../dist', import.meta.url));
const folder = join(dist, 'gpu/runtime');
const fromBundle = (id) => relative(folder, id).replaceAll(sep, '/');

/** Shared with the user's copy, so that there is one RenderpipeError. */
const ERRORS = join(dist, 'chunks/errors.js');

/** A module goes on finding files from its own place. */
const keepUrls = {
  name: 'keep-urls',
  transform(code, id) {
    if (!code.includes('import.meta')) return null;
    const text = new MagicString(code);
    const meta = `({ url: new URL(${JSON.stringify(fromBundle(id))}, import.meta.url).href })`;
    new Visitor({
      MetaProperty: ({ meta: { name }, start, end }) => name === 'import' && text.overwrite(start, end, meta),
    }).visit(this.parse(code));
    return text.toString();
  },
};

const bundle = await rolldown({
  input: join(folder, 'core.js'),
  plugins: [keepUrls],
  platform: 'node',
  external: (id) => id === ERRORS || id === 'koffi',
  logLevel: 'silent',
});
await bundle.write({ file: join(folder, 'core.bundle.js'), codeSplitting: false, comments: false });
