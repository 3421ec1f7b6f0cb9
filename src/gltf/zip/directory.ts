// A zip's central directory, after PKWARE's APPNOTE, section 4. It alone gives sizes and checksums: a zip that was
// written as a stream has zeros for them in its local headers.
import { ModelFault } from '../faults.js';
import type { Budget } from '../limits.js';

const END = { signature: 0x06054b50, disk: 4, entries: 10, size: 12, start: 16, comment: 20, bytes: 22 };
const LOCATOR_64 = { signature: 0x07064b50, end: 8, bytes: 20 };
const END_64 = { signature: 0x06064b50, disk: 16, entries: 32, size: 40, start: 48 };
const HEADER = {
  signature: 0x02014b50,
  flags: 8,
  method: 10,
  crc: 16,
  packedSize: 20,
  size: 24,
  name: 28,
  extra: 30,
  comment: 32,
  mode: 40,
  start: 42,
  bytes: 46,
};
const LOCAL_HEADER = { signature: 0x04034b50, name: 26, extra: 28, bytes: 30 };
const EXTRA = { zip64: 0x0001, unicodePath: 0x7075 };
/** The field has a version and a checksum before the name. */
const UNICODE_PATH_START = 5;
const ENCRYPTED = 1;
const FILE_TYPE = { mask: 0o170000, link: 0o120000 };
const LONGEST_COMMENT = 0xffff;
const IN_ZIP_64 = 0xffffffff;

export interface ZipEntry {
  /** As it is stored, in whatever encoding. */
  readonly name: Uint8Array;
  readonly isEncrypted: boolean;
  readonly isLink: boolean;
  readonly method: number;
  readonly crc: number;
  /** What it declares that it unpacks to. */
  readonly size: number;
  /** Its bytes in the zip, which no other entry has. */
  packed(): Uint8Array;
}

export function damagedZip(cause: string): ModelFault {
  return new ModelFault('RP_BAD_MODEL', `${cause}. Download or zip the model again.`);
}

/** Little-endian fields of a record. A field past the record's end is a fault of the zip. */
class Fields {
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get length(): number {
    return this.#bytes.length;
  }

  bytes(at: number, length = this.length - at): Uint8Array {
    if (at < 0 || length < 0 || at + length > this.length)
      throw damagedZip('the zip is damaged: its directory gives a place or size that does not fit');
    return this.#bytes.subarray(at, at + length);
  }

  record(at: number, length?: number): Fields {
    return new Fields(this.bytes(at, length));
  }

  number(at: number, width: 2 | 4 | 8): number {
    return this.bytes(at, width).reduceRight((sum, byte) => sum * 256 + byte, 0);
  }

  startsWith({ signature }: { signature: number }, at = 0): boolean {
    return at >= 0 && this.number(at, 4) === signature;
  }
}

function findDirectory(zip: Fields): { disk: number; entries: number; size: number; start: number } {
  const last = zip.length - END.bytes;
  for (let at = last; at >= Math.max(0, last - LONGEST_COMMENT); at--) {
    if (!zip.startsWith(END, at) || at + zip.number(at + END.comment, 2) > last) continue;
    const locator = at - LOCATOR_64.bytes;
    const is64 = zip.startsWith(LOCATOR_64, locator);
    const end = zip.record(is64 ? zip.number(locator + LOCATOR_64.end, 8) : at);
    const read = (field: 'disk' | 'entries' | 'size' | 'start', width: 2 | 4, width64: 4 | 8) =>
      is64 ? end.number(END_64[field], width64) : end.number(END[field], width);
    return {
      disk: read('disk', 2, 4),
      entries: read('entries', 2, 8),
      size: read('size', 4, 8),
      start: read('start', 4, 8),
    };
  }
  throw damagedZip('the zip is cut off: the directory at its end is missing');
}

function findExtra(extras: Fields, id: number): Fields | undefined {
  for (let at = 0; at + 4 <= extras.length; at += 4 + extras.number(at + 2, 2)) {
    if (extras.number(at, 2) === id) return extras.record(at + 4, extras.number(at + 2, 2));
  }
  return undefined;
}

function readHeader(header: Fields) {
  if (!header.startsWith(HEADER)) throw damagedZip('the zip is damaged: its directory is malformed');
  const name = header.bytes(HEADER.bytes, header.number(HEADER.name, 2));
  const extras = header.record(HEADER.bytes + name.length, header.number(HEADER.extra, 2));
  // The zip64 field has only those numbers that did not fit, in this order.
  const wide = findExtra(extras, EXTRA.zip64);
  let widened = 0;
  const [size, packedSize, start] = [HEADER.size, HEADER.packedSize, HEADER.start]
    .map((field) => header.number(field, 4))
    .map((value) => (wide && value === IN_ZIP_64 ? wide.number(8 * widened++, 8) : value));
  return {
    name: findExtra(extras, EXTRA.unicodePath)?.bytes(UNICODE_PATH_START) ?? name,
    isEncrypted: (header.number(HEADER.flags, 2) & ENCRYPTED) !== 0,
    isLink: (header.number(HEADER.mode, 2) & FILE_TYPE.mask) === FILE_TYPE.link,
    method: header.number(HEADER.method, 2),
    crc: header.number(HEADER.crc, 4),
    size,
    packedSize,
    start,
    length: HEADER.bytes + name.length + extras.length + header.number(HEADER.comment, 2),
  };
}

/** The entries, in the order in which they are stored. `count` is spent on their number. */
export function readDirectory(bytes: Uint8Array, count: Budget): ZipEntry[] {
  const zip = new Fields(bytes);
  const { disk, entries, size, start } = findDirectory(zip);
  if (disk !== 0)
    throw new ModelFault(
      'RP_UNSUPPORTED_MODEL',
      'the zip is one of several parts. Zip the model as one file.',
    );
  count.spend(entries);
  const directory = zip.record(start, size);
  const headers: ReturnType<typeof readHeader>[] = [];
  for (let at = 0; at < size; at += headers[headers.length - 1].length) {
    // Some writers let the declared count wrap at 65,536.
    if (headers.length >= entries) count.spend(1);
    headers.push(readHeader(directory.record(at)));
  }

  headers.sort((a, b) => a.start - b.start);
  return headers.map((header, index) => {
    // Entries that share their bytes are how a zip unpacks to more than deflate allows.
    const room = (headers[index + 1]?.start ?? start) - header.start;
    if (room < LOCAL_HEADER.bytes + header.packedSize)
      throw damagedZip('the zip is damaged: its entries overlap');
    const packed = () => {
      const local = zip.record(header.start, room);
      if (!local.startsWith(LOCAL_HEADER))
        throw damagedZip('the zip is damaged: an entry is not where its directory says');
      const skipped = local.number(LOCAL_HEADER.name, 2) + local.number(LOCAL_HEADER.extra, 2);
      return local.bytes(LOCAL_HEADER.bytes + skipped, header.packedSize);
    };
    return { ...header, packed };
  });
}
