// Loads our own two programs, the command line and the studio's process, from the bundles beside this file, which
// scripts/build-programs.js writes. Node's loader of ES modules, and V8's parser, would otherwise take a third of the time of
// a process that draws one picture (benchmark: picture).
//
// A bundle comes with its bytecode, for the Node that built it. Any other Node compiles the source.
import fs = require('node:fs');
import path = require('node:path');
import url = require('node:url');
import vm = require('node:vm');
import zlib = require('node:zlib');

type Bundle = (exports: object, require: (id: string) => unknown, host: typeof HOST) => void;

/** What a bundle has in place of `import.meta` and `import()`, which compiled scripts lack. */
const HOST = {
  /** Of a file in dist/. */
  urlOf: (file: string): string => url.pathToFileURL(path.join(__dirname, '..', file)).href,
  resolve: (id: string): string => (require('./resolve.js') as { resolve(id: string): string }).resolve(id),
  // As an ES module, sharp takes twice as long to load.
  import: async (id: string): Promise<unknown> => (id === 'sharp' ? { default: require(id) } : import(id)),
};

const CHECKSUM_BYTES = 4;

const loaded = new Map<string, object>();

const bytecodeFileOf = (file: string): string =>
  `${file}.node-${process.versions.node}-${process.platform}-${process.arch}`;

/**
 * A file of bytecode starts with this. V8 checks only the source's length and its own version and flags, so it would run
 * the old code of a patched bundle, and crash on damaged bytecode.
 */
function checksumOf(source: Buffer, bytecode: Buffer): Buffer {
  return Buffer.from(Uint32Array.of(zlib.crc32(bytecode, zlib.crc32(source))).buffer);
}

function saveBytecode(file: string, script: vm.Script): void {
  const bytecode = script.createCachedData();
  fs.writeFileSync(
    bytecodeFileOf(file),
    Buffer.concat([checksumOf(fs.readFileSync(file), bytecode), bytecode]),
  );
}

function readBytecode(file: string, source: Buffer): Buffer | undefined {
  if (!fs.existsSync(bytecodeFileOf(file))) return undefined;
  const saved = fs.readFileSync(bytecodeFileOf(file));
  const bytecode = saved.subarray(CHECKSUM_BYTES);
  return checksumOf(source, bytecode).equals(saved.subarray(0, CHECKSUM_BYTES)) ? bytecode : undefined;
}

function compile(file: string): vm.Script {
  const source = fs.readFileSync(file);
  return new vm.Script(source.toString(), { filename: file, cachedData: readBytecode(file, source) });
}

function load(id: string): unknown {
  if (!id.startsWith('./')) return require(id);
  let exports = loaded.get(id);
  if (exports === undefined) {
    exports = {};
    loaded.set(id, exports);
    (compile(path.join(__dirname, id)).runInThisContext() as Bundle)(exports, load, HOST);
  }
  return exports;
}

/**
 * `module` is the program's entry in dist/. Only that has source maps, so it runs where those are asked for. It also runs
 * where `require` cannot load resolve.js, as in Node 21 to 22.11.
 */
function run(bundle: string, module: string): void {
  if (process.sourceMapsEnabled || !process.features.require_module) void import(HOST.urlOf(module));
  else load(`./${bundle}`);
}

export = { bytecodeFileOf, compile, run, saveBytecode };
