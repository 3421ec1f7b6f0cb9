// Keeps compiled shaders and filtered environments between runs, one file for each. A file is named by a hash of all
// that went into it, and gets that name by a rename once it is whole, so processes may share the folder with no lock.
// It starts with a checksum, since a driver may crash on damaged SPIR-V. Whatever goes wrong here only has the work
// done again.
import { createHash, randomUUID } from 'node:crypto';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from './cache-folder.js';

const CHECKSUM_BYTES = 32;
/** A file takes whole blocks of the disk. */
const BLOCK_BYTES = 4096;
/** A full cache is cut to this share of its limit, so that not every write has to list the folder. */
const SHARE_KEPT = 0.75;

const onDisk = (bytes: number): number => Math.ceil(bytes / BLOCK_BYTES) * BLOCK_BYTES;

function checksum(name: string, contents: Uint8Array): Buffer {
  return createHash('sha256').update(name).update(contents).digest();
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export class DiskCache {
  private readonly folder: string;
  private readonly version: string;
  private readonly maxBytes: number;
  /** As of the last listing, with this process's writes since. The first write lists the folder. */
  private bytes = Infinity;

  /**
   * The cache in the subfolder `name`. `version` tells one build of the code that makes its entries from another.
   * Undefined when `maxBytes` is 0, or there is no folder to be trusted.
   */
  static open(name: string, maxBytes: number, version: () => string): DiskCache | undefined {
    return maxBytes === 0 ? undefined : attempt(() => new DiskCache(name, maxBytes, version()));
  }

  private constructor(name: string, maxBytes: number, version: string) {
    this.folder = join(cacheFolder(), name);
    this.version = version;
    this.maxBytes = maxBytes;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
  }

  /** What `make` gave for the same `inputs`, which are plain data, in this run or an earlier one. */
  get(inputs: unknown, make: () => Uint32Array): Uint32Array {
    const key = this.keyOf(inputs);
    return this.find(key) ?? this.keep(key, make());
  }

  /** Names an entry by plain data, and by any bytes that go with it. */
  keyOf(inputs: unknown, bytes: Uint8Array = new Uint8Array()): string {
    return createHash('sha256')
      .update(JSON.stringify([this.version, inputs]))
      .update(bytes)
      .digest('hex');
  }

  find(key: string): Uint32Array | undefined {
    return attempt(() => this.read(key));
  }

  keep(key: string, words: Uint32Array): Uint32Array {
    attempt(() => this.write(key, new Uint8Array(words.buffer, words.byteOffset, words.byteLength)));
    return words;
  }

  private read(name: string): Uint32Array | undefined {
    const file = join(this.folder, name);
    const entry = readFileSync(file);
    const contents = new Uint8Array(entry.subarray(CHECKSUM_BYTES));
    if (!checksum(name, contents).equals(entry.subarray(0, CHECKSUM_BYTES))) return undefined;
    // The time of the last use decides what goes first.
    attempt(() => utimesSync(file, new Date(), new Date()));
    return new Uint32Array(contents.buffer);
  }

  private write(name: string, contents: Uint8Array): void {
    const bytes = onDisk(CHECKSUM_BYTES + contents.length);
    if (bytes > this.maxBytes) return;
    if (this.bytes + bytes > this.maxBytes) this.makeRoom(bytes);
    const draft = join(this.folder, `${randomUUID()}.draft`);
    try {
      writeFileSync(draft, Buffer.concat([checksum(name, contents), contents]), { mode: 0o600 });
      renameSync(draft, join(this.folder, name));
      this.bytes += bytes;
    } finally {
      rmSync(draft, { force: true });
    }
  }

  /** The drafts of processes that were killed go in their turn, like any entry. */
  private makeRoom(needed: number): void {
    const entries = readdirSync(this.folder).flatMap((name) => {
      const file = join(this.folder, name);
      const stats = statSync(file, { throwIfNoEntry: false });
      return stats?.isFile() ? { file, bytes: onDisk(stats.size), usedAt: stats.mtimeMs } : [];
    });
    this.bytes = entries.reduce((sum, { bytes }) => sum + bytes, 0);
    if (this.bytes + needed <= this.maxBytes) return;
    for (const { file, bytes } of entries.sort((a, b) => a.usedAt - b.usedAt)) {
      if (this.bytes + needed <= this.maxBytes * SHARE_KEPT) return;
      rmSync(file, { force: true });
      this.bytes -= bytes;
    }
  }
}
