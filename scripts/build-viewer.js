// Bundles the browser viewer into dist/apps/viewer/site, which is all that `renderpipe view --web` serves. Runs after tsc.
import { fileURLToPath } from 'node:url';
import { build } from 'vite';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

await build({
  configFile: false,
  root: path('../src/apps/viewer'),
  base: './',
  publicDir: false,
  // The decoders mention Node's modules in branches that a page never takes, and each mention is a warning.
  logLevel: 'error',
  worker: { format: 'es' },
  build: {
    outDir: path('../dist/apps/viewer/site'),
    emptyOutDir: true,
    target: 'esnext',
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    license: { fileName: 'licenses.md' },
  },
});
