// Loads our own two programs, the command line and the studio's process, from the bundles beside this file, which
// scripts/build-programs.js writes. Node's loader of ES modules, and V8's parser, would otherwise take a third of the time of
// a process that draws one picture (benchmark: picture).
//
// A bundle comes with its bytecode, for the Node that built it. Any other Node compiles the source.
import fs = require('node:fs');
import path = require('node:path');
import url = require('node:url');
import vm = require('node:vm');

type Bundle = (exports: object, require: (id: string) => unknown, host: typeof HOST) => void;

/** What a bundle has in place of `import.meta` and `import()`, which compiled scripts lack. */
const HOST = {
  /** Of a file in dist/. */
  urlOf: (file: string): string => url.pathToFileURL(path.join(__dirname, '..', file)).href,
  resolve: (id: string): string => (require('./resolve.js') as { resolve(id: string): string }).resolve(id),
  // As an ES module, sharp takes twice as long to load.
  import: async (id: string): Promise<unknown> => (id === 'sharp' ? { default: require(id) } : import(id)),
};

const loaded = new Map<string, object>();

const bytecodeFileOf = (file: string): string =>
  `${file}.node-${process.versions.node}-${process.platform}-${process.arch}`;

function compile(file: string, cachedData?: Buffer): vm.Script {
  return new vm.Script(fs.readFileSync(file, 'utf8'), { filename: file, cachedData });
}

function load(id: string): unknown {
  if (!id.startsWith('./')) return require(id);
  let exports = loaded.get(id);
  if (exports === undefined) {
    exports = {};
    loaded.set(id, exports);
    const file = path.join(__dirname, id);
    const bytecode = bytecodeFileOf(file);
    const script = compile(file, fs.existsSync(bytecode) ? fs.readFileSync(bytecode) : undefined);
    (script.runInThisContext() as Bundle)(exports, load, HOST);
  }
  return exports;
}

/** `module` is the program's entry in dist/. Only that has source maps, so it runs where those are asked for. */
function run(bundle: string, module: string): void {
  if (process.sourceMapsEnabled) void import(HOST.urlOf(module));
  else load(`./${bundle}`);
}

export = { bytecodeFileOf, compile, run };
