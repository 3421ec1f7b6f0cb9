// KTX2 through Binomial's Basis Universal transcoder, whose WebAssembly build the ktx2-encoder package carries.
import { host } from '#gltf-host';
import type { OpenedImage } from '../host.js';
import { BasisImage, blocksIn } from './basis-image.js';
import type { Basis } from './basis-module.js';

const HEADER = { width: 20, height: 24, levels: 40, supercompression: 44, bytes: 80 };
const LEVEL = { start: 0, length: 8, unpackedLength: 16, bytes: 24 };
const ZSTANDARD = 2;

/** The loaded WebAssembly module, which serves the whole process. */
let transcoder: Promise<Basis> | undefined;

/** What a Zstandard frame says that it unpacks to, if it says (RFC 8878, section 3.1.1.1). */
function frameContentSize(frame: Uint8Array): number | undefined {
  const descriptor = frame[4];
  const isSingleSegment = (descriptor >> 5) & 1;
  const size = [isSingleSegment, 2, 4, 8][descriptor >> 6];
  const start = 6 - isSingleSegment + [0, 1, 2, 4][descriptor & 3];
  const value = frame.subarray(start, start + size).reduceRight((sum, byte) => sum * 256 + byte, 0);
  return size === 0 ? undefined : value + (size === 2 ? 256 : 0);
}

/** The transcoder fills a buffer of each level's declared size before it unpacks the level. */
function checkZstandardLevels(bytes: Uint8Array, view: DataView, width: number, height: number): void {
  const levels = Math.max(view.getUint32(HEADER.levels, true), 1);
  for (let level = 0, at = HEADER.bytes; level < levels && at + LEVEL.bytes <= bytes.length; level++) {
    const [start, length, unpacked] = [LEVEL.start, LEVEL.length, LEVEL.unpackedLength].map((field) =>
      Number(view.getBigUint64(at + field, true)),
    );
    const frame = bytes.subarray(start, start + length);
    // A level is 16 bytes for each block, unless it has further layers or faces, which glTF has no use for.
    const most = Math.max(16 * blocksIn(width, height), 256 * frame.length);
    if (unpacked > Math.min(most, frameContentSize(frame) ?? most)) {
      throw new Error(
        `level ${level} declares ${unpacked} bytes, which its ${frame.length} do not unpack to`,
      );
    }
    at += LEVEL.bytes;
  }
}

export async function openKtx2(bytes: Uint8Array): Promise<OpenedImage> {
  if (bytes.length < HEADER.bytes) throw new Error('the KTX2 header is cut off');
  const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const width = header.getUint32(HEADER.width, true);
  const height = header.getUint32(HEADER.height, true);
  if (header.getUint32(HEADER.supercompression, true) === ZSTANDARD)
    checkZstandardLevels(bytes, header, width, height);

  async function decode({ isLean = false } = {}): ReturnType<OpenedImage['decode']> {
    transcoder ??= host.loadBasis();
    // A copy, so that the image neither keeps a whole GLB alive nor changes with the caller's bytes.
    const image = new BasisImage(await transcoder, new Uint8Array(bytes), width, height);
    return image.check(isLean);
  }
  return { width, height, decode };
}
