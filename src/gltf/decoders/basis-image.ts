// Transcodes the levels of a KTX2 file whose header has been checked.
import type { CompressedImage, TranscodedFormat } from '../../model/index.js';
import type { OpenedImage } from '../host.js';
import type { Basis, BasisFormat, Ktx2File } from './basis-module.js';

/** An image with more pixels than both of these may have a false header, so it is transcoded cheaply first. */
const DOUBTFUL = { pixels: 2 ** 24, pixelsPerByte: 16 };
const DEFAULT_CHANNEL = -1;

/** The transcoder's name for each format, and the bytes of 4 by 4 texels in it. */
const TARGETS: Record<TranscodedFormat, readonly [BasisFormat, number]> = {
  rgba8unorm: ['cTFRGBA32', 64],
  'astc-4x4-unorm': ['cTFASTC_4x4_RGBA', 16],
  'bc1-rgba-unorm': ['cTFBC1_RGB', 8],
  'bc3-rgba-unorm': ['cTFBC3_RGBA', 16],
  'bc7-rgba-unorm': ['cTFBC7_RGBA', 16],
  // ETC2 reads ETC1's blocks as they are.
  'etc2-rgb8unorm': ['cTFETC1_RGB', 8],
  'etc2-rgba8unorm': ['cTFETC2_RGBA', 16],
};

export const blocksIn = (width: number, height: number) => Math.ceil(width / 4) * Math.ceil(height / 4);

export class BasisImage {
  readonly #basis: Basis;
  readonly #bytes: Uint8Array;
  readonly #width: number;
  readonly #height: number;

  constructor(basis: Basis, bytes: Uint8Array, width: number, height: number) {
    this.#basis = basis;
    this.#bytes = bytes;
    this.#width = width;
    this.#height = height;
  }

  /**
   * Damage shows only in transcoding, and must be reported as the file loads. So each level is tried in the quickest format,
   * unless it `isLean`.
   */
  check(isLean: boolean): Awaited<ReturnType<OpenedImage['decode']>> {
    return this.#open((file) => {
      const [width, height] = [this.#width, this.#height];
      // The transcoder fills its output even when it fails. In ETC1, that takes an eighth of the memory of RGBA.
      const isDoubtful =
        width * height > Math.max(DOUBTFUL.pixels, DOUBTFUL.pixelsPerByte * this.#bytes.length);
      const levelCount = Math.min(file.getLevels(), 32 - Math.clz32(width | height));
      const codec = file.isETC1S() ? 'etc1s' : file.isUASTC() ? 'uastc' : undefined;
      if (codec === undefined) {
        // glTF has only those two codecs. The transcoder's others are decoded at once.
        if (isDoubtful) this.#transcode(file, 'etc2-rgb8unorm', 0);
        const [pixels, ...mips] = this.#levels(file, 'rgba8unorm', 0, levelCount);
        return mips.length > 0 ? { pixels, mips } : { pixels };
      }
      const quickest = codec === 'etc1s' || isDoubtful ? 'etc2-rgb8unorm' : 'astc-4x4-unorm';
      if (!isLean || isDoubtful) this.#levels(file, quickest, 0, levelCount);
      const compressed: CompressedImage = {
        codec,
        hasAlpha: Boolean(file.getHasAlpha()),
        levelCount,
        transcode: (format, first = 0, end = levelCount) =>
          this.#open((again) => this.#levels(again, format, first, end)),
      };
      return compressed;
    });
  }

  /** The transcoder's copy of the file lives in its own memory, which nothing collects, so it is never kept. */
  #open<Result>(use: (file: Ktx2File) => Result): Result {
    const file = new this.#basis.KTX2File(this.#bytes);
    try {
      if (file.isValid() && file.startTranscoding()) return use(file);
      throw new Error('it holds no valid Basis Universal data');
    } finally {
      file.close();
      file.delete();
    }
  }

  #levels(file: Ktx2File, format: TranscodedFormat, first: number, end: number): Uint8Array[] {
    return Array.from({ length: end - first }, (_, index) => this.#transcode(file, format, first + index));
  }

  #transcode(file: Ktx2File, format: TranscodedFormat, level: number): Uint8Array {
    const [width, height] = [this.#width >> level || 1, this.#height >> level || 1];
    const [name, blockBytes] = TARGETS[format];
    const texels = new Uint8Array(
      format === 'rgba8unorm' ? 4 * width * height : blockBytes * blocksIn(width, height),
    );
    const target = this.#basis.transcoder_texture_format[name].value;
    if (file.transcodeImage(texels, level, 0, 0, target, 0, DEFAULT_CHANNEL, DEFAULT_CHANNEL)) return texels;
    throw new Error('transcoding failed');
  }
}
