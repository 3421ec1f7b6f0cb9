// Bundles the two pages of the command line, from what tsc has compiled: the browser viewer, and the page of `inspect`.
import { fileURLToPath } from 'node:url';
import { build } from 'vite';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

// The decoders mention Node's modules in branches that a page never takes, and each mention is a warning.
const config = { configFile: false, publicDir: false, logLevel: 'error' };
const output = { emptyOutDir: true, target: 'esnext', reportCompressedSize: false };

// This folder is all that `renderpipe view --web` serves, apart from the models.
await build({
  ...config,
  root: path('../src/apps/viewer'),
  base: './',
  worker: { format: 'es' },
  build: {
    ...output,
    outDir: path('../dist/apps/viewer/site'),
    assetsInlineLimit: 0,
    license: { fileName: 'licenses.md' },
  },
});

// `renderpipe inspect --html` copies main.js and style.css into each page that it writes.
await build({
  ...config,
  root: path('..'),
  build: {
    ...output,
    outDir: path('../dist/apps/cli/inspect/bundle'),
    rolldownOptions: {
      input: {
        main: path('../dist/apps/cli/inspect/page/main.js'),
        style: path('../src/apps/cli/inspect/page/style.css'),
      },
      output: { entryFileNames: '[name].js', assetFileNames: '[name][extname]' },
    },
  },
});
