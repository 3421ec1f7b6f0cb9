// The importer in Node. Nothing here opens a connection.
import { readFile, realpath } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Basis } from './decoders/basis-module.js';
import { diskFolder, readRegularFile } from './disk.js';
import { unreadable } from './faults.js';
import type { Host } from './host.js';

/** In place, and with no profile. The library would apply a printer's. */
function inksToRgba(texels: Uint8Array): Uint8Array {
  for (let at = 0; at < texels.length; at += 4) {
    const paper = 1 - texels[at + 3] / 255;
    for (let i = at; i < at + 3; i++) texels[i] = Math.round((255 - texels[i]) * paper);
    texels[at + 3] = 255;
  }
  return texels;
}

export const host: Host = {
  sources: 'a path, a file: URL',

  locate(source) {
    const place = source instanceof URL && source.protocol === 'file:' ? fileURLToPath(source) : source;
    return typeof place === 'string' ? { place, folder: dirname(place) } : undefined;
  },

  openFolder: diskFolder,

  // `resolve` would take "link/.." for the folder that contains the link.
  pathOf: async (path) => (path.includes('..') ? realpath(path) : resolve(path)),

  async read(path, what, checkSize) {
    if (/^https?:\/\//i.test(path))
      throw unreadable(`nothing is fetched from the network. Download ${what} first.`);
    return readRegularFile(path, what, checkSize);
  },

  decodeBase64: (text) => Buffer.from(text, 'base64'),

  async openImage(bytes) {
    const { default: sharp } = await import('sharp');
    // Our own limit gives a better message than the library's.
    const options = { ignoreIcc: true, limitInputPixels: false, failOn: 'error' } as const;
    const metadata = await sharp(bytes, options).metadata();
    // Browsers follow the Exif orientation of every format but WebP.
    const turns = metadata.format !== 'webp';
    const { width, height } = turns ? metadata.autoOrient : metadata;
    const isOpaque = !metadata.hasAlpha;
    async function decode({ isLean = false } = {}) {
      const image = sharp(bytes, { ...options, autoOrient: turns });
      if (metadata.space === 'cmyk')
        return {
          pixels: inksToRgba(await image.pipelineColourspace('cmyk').toColourspace('cmyk').raw().toBuffer()),
        };
      if (!isLean) image.ensureAlpha();
      return { pixels: await image.toColourspace('srgb').raw().toBuffer() };
    }
    return { width, height, isOpaque, decode };
  },

  readDracoWasm: () => readFile(createRequire(import.meta.url).resolve('draco3d/draco_decoder.wasm')),

  /** The package exports only the encoding half, so the module is reached by path and the version is pinned. */
  async loadBasis() {
    const module = await import(
      new URL('../basis/basis_encoder.js', import.meta.resolve('ktx2-encoder')).href
    );
    const silent = () => {};
    const basis: Basis = await module.default({ print: silent, printErr: silent });
    basis.initializeBasis();
    return basis;
  },
};
