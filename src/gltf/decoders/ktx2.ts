// KTX2 through Binomial's Basis Universal transcoder, whose WebAssembly build the ktx2-encoder package carries.
import { host } from '#gltf-host';
import type { OpenedImage } from '../host.js';
import type { Basis } from './basis-module.js';

const HEADER = { width: 20, height: 24, levels: 40, supercompression: 44, bytes: 80 };
const LEVEL = { start: 0, length: 8, unpackedLength: 16, bytes: 24 };
const ZSTANDARD = 2;
/** An image with more pixels than both of these may have a false header, so it is transcoded cheaply first. */
const DOUBTFUL = { pixels: 2 ** 24, pixelsPerByte: 16 };
const DEFAULT_CHANNEL = -1;

/** The loaded WebAssembly module, which serves the whole process. */
let transcoder: Promise<Basis> | undefined;

const blocksIn = (width: number, height: number) => Math.ceil(width / 4) * Math.ceil(height / 4);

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

  async function decode(): ReturnType<OpenedImage['decode']> {
    transcoder ??= host.loadBasis();
    const basis = await transcoder;
    const file = new basis.KTX2File(bytes);
    try {
      if (!file.isValid() || !file.startTranscoding())
        throw new Error('it holds no valid Basis Universal data');
      const { cTFRGBA32, cTFETC1_RGB } = basis.transcoder_texture_format;
      const transcode = (level: number, format: number, size: number) => {
        const texels = new Uint8Array(size);
        if (file.transcodeImage(texels, level, 0, 0, format, 0, DEFAULT_CHANNEL, DEFAULT_CHANNEL))
          return texels;
        throw new Error('transcoding failed');
      };
      // The transcoder fills its output even when it fails. In ETC1, that takes an eighth of the memory.
      if (width * height > Math.max(DOUBTFUL.pixels, DOUBTFUL.pixelsPerByte * bytes.length)) {
        transcode(0, cTFETC1_RGB.value, 8 * blocksIn(width, height));
      }
      const length = Math.min(file.getLevels(), 32 - Math.clz32(width | height));
      const [pixels, ...mips] = Array.from({ length }, (_, level) =>
        transcode(level, cTFRGBA32.value, 4 * (width >> level || 1) * (height >> level || 1)),
      );
      return mips.length > 0 ? { pixels, mips } : { pixels };
    } finally {
      file.close();
      file.delete();
    }
  }
  return { width, height, decode };
}
