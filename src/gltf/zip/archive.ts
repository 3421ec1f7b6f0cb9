// The files of a zip, and of the zips in it. Each is unpacked when it is first read, and only into memory.
import { crc32, inflate } from '#inflate';
import { quote } from '../../core.js';
import { memoize } from '../../model/index.js';
import { ModelFault, unreadable } from '../faults.js';
import { Budget, checkLimit, EXPANSION, LIMITS } from '../limits.js';
import type { ResolvedLimits } from '../model-limits.js';
import { damagedZip, readDirectory, type ZipEntry } from './directory.js';
import { isFolder, leadsOutside, pathOf } from './names.js';

const METHOD = { stored: 0, deflate: 8 };
const OTHER_METHODS: Record<number, string> = {
  9: 'Deflate64',
  12: 'bzip2',
  14: 'LZMA',
  93: 'Zstandard',
  95: 'XZ',
  98: 'PPMd',
};
const DEFLATE_RATIO = 1032;

export interface ZipFile {
  /** A zip within the zip counts as a folder: `source/chair.zip/chair.gltf`. */
  readonly path: string;
  /** The start of `path` that names such a zip, with its slash. Otherwise empty. */
  readonly within: string;
  readonly entry: ZipEntry;
}

export class Archive {
  /** The names of the entries that lead outside their zip. They are never read. */
  readonly strays: string[] = [];
  readonly #files = new Map<string, ZipFile>();
  readonly #entryCount: Budget;
  readonly #unpacked: Budget[];

  constructor(zip: Uint8Array, limits: ResolvedLimits) {
    const what = 'the size in bytes of what is unpacked from the zip';
    this.#entryCount = Budget.of(limits, 'zipEntries', 'the count of entries in the zip');
    this.#unpacked = [
      Budget.of(limits, 'unzippedBytes', what),
      Budget.backedBy(zip.length, EXPANSION.zip, what),
    ];
    this.#list(zip, '');
  }

  get files(): ZipFile[] {
    return [...this.#files.values()];
  }

  /** Adds the files of a zip that is in this one. They share its limits. */
  async openInner(file: ZipFile): Promise<void> {
    const zip = await this.read(file);
    try {
      this.#list(zip, `${file.path}/`);
    } catch (error) {
      if (!(error instanceof ModelFault)) throw error;
      throw new ModelFault(error.code, `in ${quote(file.path)}, ${error.message}`);
    }
  }

  readonly read = memoize((file: ZipFile) => this.#unpack(file));

  #list(zip: Uint8Array, within: string): void {
    for (const entry of readDirectory(zip, this.#entryCount)) {
      if (isFolder(entry)) continue;
      const path = pathOf(entry.name);
      if (leadsOutside(path)) this.strays.push(path);
      // A file that was added again replaces the earlier one, as it does when a zip is unpacked to disk.
      else this.#files.set(within + path, { path: within + path, within, entry });
    }
  }

  async #unpack({ path, entry }: ZipFile): Promise<Uint8Array> {
    const { method, size } = entry;
    const what = `${quote(path)} in the zip`;
    const unsupported = (cause: string) => new ModelFault('RP_UNSUPPORTED_MODEL', `${what} ${cause}`);
    if (entry.isLink)
      throw unreadable(`${what} is a symbolic link, and is not followed. Zip the file itself.`);
    if (entry.isEncrypted) throw unsupported('is encrypted. Zip the model again without a password.');
    if (method !== METHOD.stored && method !== METHOD.deflate) {
      const name = OTHER_METHODS[method] ?? `method ${method}`;
      throw unsupported(`is compressed with ${name}. Unpack the zip, or make it again with Deflate.`);
    }
    for (const budget of this.#unpacked) budget.spend(size);
    checkLimit(`the size of ${what} in bytes`, size, LIMITS.fileBytes);

    const packed = entry.packed();
    let bytes: Uint8Array | undefined;
    if (method === METHOD.stored || size === 0) bytes = packed.subarray(0, size);
    else if (size <= DEFLATE_RATIO * packed.length)
      bytes = await inflate(packed, size).catch(() => undefined);
    if (bytes?.length !== size)
      throw damagedZip(`${what} is damaged: it does not unpack to the ${size} bytes that it declares`);
    if (crc32(bytes) !== entry.crc) throw damagedZip(`${what} is damaged: its checksum (CRC) is wrong`);
    return bytes;
  }
}
