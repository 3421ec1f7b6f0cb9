import { host } from '#gltf-host';
import { quote } from '../core.js';
import { damaged, ModelFault, unreadable } from './faults.js';
import type { Folder, FolderFile } from './folder.js';
import { Budget, checkLimit, LIMITS } from './limits.js';
import type { ResolvedLimits } from './model-limits.js';
import { fileNamesOf, isDataUri, percentDecode } from './uris.js';

/** Reads a model's own file, and the buffers and images that it names. */
export class ModelFiles {
  /** What has been read from the folder, by URI. */
  readonly named = new Map<string, FolderFile>();
  readonly limits: ResolvedLimits;
  readonly #folder: Folder | undefined;
  readonly #budget: Budget;
  /** The size of what has been read from the folder. A file on disk counts once, however many URIs lead to it. */
  bytesRead = 0;
  #ownPath: string | undefined;

  /** With no folder, only embedded data can be read. */
  constructor(folder: Folder | undefined, limits: ResolvedLimits) {
    this.#folder = folder;
    this.limits = limits;
    this.#budget = Budget.of(limits, 'fileBytes', 'the size of all files in bytes');
  }

  /** Takes a model that is given as bytes. */
  acceptModel(bytes: Uint8Array): Uint8Array {
    this.#checkSize('the model', bytes.length);
    return unshared(bytes);
  }

  async readModel(place: string): Promise<Uint8Array> {
    const what = 'the model';
    const bytes = (await host.read(place, what, (size) => this.#checkSize(what, size))) ?? missing(what);
    this.#ownPath = await host.pathOf?.(place);
    return bytes;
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
      this.#checkSize(what, size);
      this.bytesRead += size;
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
