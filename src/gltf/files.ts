import { host } from '#gltf-host';
import { quote } from '../core.js';
import { damaged, ModelFault, unreadable } from './faults.js';
import type { Folder, FolderFile } from './folder.js';
import { Budget, checkLimit, LIMITS } from './limits.js';
import type { ResolvedLimits } from './model-limits.js';
import { fileNamesOf, isDataUri, percentDecode } from './uris.js';
import { isZip } from './zip/signature.js';

/**
 * What a zip unpacks to counts as stored bytes up to this many times its size. So a zipped model has the room that it
 * had unzipped, and a zip's ratio does not multiply with those of the limits.
 */
const USUAL_ZIP_RATIO = 4;

/** Reads a model's own file, and the buffers and images that it names. */
export class ModelFiles {
  /** What has been read from the folder, by URI. */
  readonly named = new Map<string, FolderFile>();
  readonly limits: ResolvedLimits;
  /** For a zip, the path of the model within it. */
  entry: string | undefined;
  #folder: Folder | undefined;
  readonly #budget: Budget;
  #unzippedBytes = 0;
  #ownPath: string | undefined;

  /** With no folder, only embedded data can be read. */
  constructor(folder: Folder | undefined, limits: ResolvedLimits) {
    this.#folder = folder;
    this.limits = limits;
    this.#budget = Budget.of(limits, 'fileBytes', 'the size of all files in bytes');
  }

  /** The size of the zip, or else of all that has been read. A file on disk counts once, however many URIs lead to it. */
  get fileBytes(): number {
    return this.#budget.spent;
  }

  /** What the limits that grow with the model's size are in proportion to. */
  get storedBytes(): number {
    const { entry, fileBytes } = this;
    return entry === undefined ? fileBytes : Math.min(this.#unzippedBytes, USUAL_ZIP_RATIO * fileBytes);
  }

  /** The model's glTF or GLB, from its place or its bytes. If those are a zip, it becomes the folder. */
  async readModel(source: string | Uint8Array, entry: string | undefined): Promise<Uint8Array> {
    const bytes = await this.#readSource(source);
    if (!isZip(bytes)) return bytes;
    const { openZip } = await import('./zip/index.js');
    const zipped = await openZip(bytes, entry, this.limits);
    this.entry = zipped.entry;
    this.#folder = zipped.folder;
    this.#unzippedBytes = zipped.bytes.length;
    return zipped.bytes;
  }

  async readUri(uri: string, owner: string): Promise<Uint8Array> {
    if (isDataUri(uri)) return decodeDataUri(uri, owner);
    const known = this.named.get(uri);
    if (known) return known.bytes;
    const names = fileNamesOf(uri, owner);
    if (!this.#folder) {
      throw unreadable(`${owner} is in the file ${quote(uri)}. Give \`folder\` with the bytes, or embed it.`);
    }
    const what = `the file ${quote(percentDecode(uri).replaceAll('\\', '/'))} of ${owner}`;
    const file = await this.#folder.read(names, what, (size) => {
      // A zip checks its own limits.
      if (this.entry === undefined) this.#checkSize(what, size);
      else this.#unzippedBytes += size;
    });
    if (file === 'missing') missing(what);
    if (file === 'outside') {
      throw unreadable(
        `${what} leads outside the model's folder, and is not read. ` +
          'If you trust the model, name a folder that holds the file with --root or the option `root`.',
      );
    }
    const bytes = unshared(file.bytes);
    this.named.set(uri, { name: file.name, bytes });
    return bytes;
  }

  /** The model's own file, and those of the URIs that are files on disk, read or not. */
  async pathsOnDisk(uris: readonly (string | undefined)[]): Promise<string[]> {
    const paths = new Set([this.#ownPath]);
    for (const uri of new Set(uris)) {
      if (!uri || isDataUri(uri)) continue;
      try {
        paths.add(await this.#folder?.pathOf?.(fileNamesOf(uri, 'a file')));
      } catch (error) {
        // A URL is no fault in a part that nothing uses.
        if (!(error instanceof ModelFault)) throw error;
      }
    }
    return [...paths].filter((path) => path !== undefined);
  }

  async #readSource(source: string | Uint8Array): Promise<Uint8Array> {
    const what = 'the model';
    if (typeof source !== 'string') {
      this.#checkSize(what, source.length);
      return unshared(source);
    }
    const bytes = (await host.read(source, what, (size) => this.#checkSize(what, size))) ?? missing(what);
    this.#ownPath = await host.pathOf?.(source);
    return bytes;
  }

  #checkSize(what: string, size: number): void {
    checkLimit(`the size of ${what} in bytes`, size, LIMITS.fileBytes);
    this.#budget.spend(size);
  }
}

/** Browsers' decoders refuse shared and resizable memory, and another thread could change bytes that were checked. */
export function unshared(bytes: Uint8Array): Uint8Array {
  const { buffer } = bytes;
  const isPlain = buffer instanceof ArrayBuffer && !('resizable' in buffer && buffer.resizable);
  return isPlain ? bytes : new Uint8Array(bytes);
}

function missing(what: string): never {
  throw unreadable(`${what} does not exist. Check the path.`);
}

function decodeDataUri(uri: string, owner: string): Uint8Array {
  const comma = uri.indexOf(',');
  if (!/;base64$/i.test(uri.slice(0, Math.max(comma, 0)))) {
    throw damaged(`the data URI of ${owner} is not base64`);
  }
  return host.decodeBase64(percentDecode(uri.slice(comma + 1)));
}
