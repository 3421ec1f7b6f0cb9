// Animated WebP, in the container of RFC 9649. Each frame is encoded as a still picture, whose chunks go into an ANMF
// chunk. libvips's own animations need every frame in memory at once.
import sharp from 'sharp';
import { RenderpipeError } from '../../core.js';
import type { Picture } from '../../scene/index.js';
import type { Encoder, EncoderOptions } from './encoder.js';
import { OutputFile } from './output-file.js';

const CHUNK_HEADER = 8;
const RIFF_HEADER = 12;
/** With the chunks VP8X and ANIM. It holds the file's size, so it is written last. */
const HEADER_BYTES = 44;
const MAX_FILE_BYTES = 2 ** 32 - 2;
const IMAGE_CHUNKS = ['ALPH', 'VP8 ', 'VP8L'];
const VP8X = { animation: 0x02, alpha: 0x10 };
/** Each frame replaces the whole canvas, so that nothing shows through where it is transparent. */
const NO_BLENDING = 0x02;

function littleEndian(bytes: number, ...values: number[]): Buffer {
  const buffer = Buffer.alloc(bytes * values.length);
  for (const [index, value] of values.entries()) buffer.writeUIntLE(value, bytes * index, bytes);
  return buffer;
}

/** The parts must add up to an even length, as whole chunks do. */
function chunk(name: string, ...parts: Buffer[]): Buffer {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  return Buffer.concat([Buffer.from(name), littleEndian(4, length), ...parts]);
}

function imageChunksOf(still: Buffer): Buffer[] {
  const chunks: Buffer[] = [];
  for (let start = RIFF_HEADER, end = 0; start < still.length; start = end) {
    const length = still.readUInt32LE(start + 4);
    end = start + CHUNK_HEADER + length + (length & 1);
    if (IMAGE_CHUNKS.includes(still.toString('latin1', start, start + 4)))
      chunks.push(still.subarray(start, end));
  }
  return chunks;
}

export async function openWebp(path: string, options: EncoderOptions): Promise<Encoder> {
  const { width, height, frames, quality, isTransparent, delayOf } = options;
  const file = await OutputFile.open(path);

  let frameBytes = 0;
  const header = () =>
    Buffer.concat([
      Buffer.from('RIFF'),
      littleEndian(4, HEADER_BYTES + frameBytes - CHUNK_HEADER),
      Buffer.from('WEBP'),
      chunk(
        'VP8X',
        littleEndian(4, VP8X.animation | (isTransparent ? VP8X.alpha : 0)),
        littleEndian(3, width - 1, height - 1),
      ),
      // A transparent background, and no end to the loop.
      chunk('ANIM', littleEndian(4, 0), littleEndian(2, 0)),
    ]);

  async function encode({ pixels }: Picture, frame: number): Promise<Buffer> {
    const image = sharp(pixels, { raw: { width, height, channels: 4 }, limitInputPixels: false });
    const still = await image
      .webp({ quality })
      .toBuffer()
      .catch((cause: Error) => {
        throw new RenderpipeError('RP_ENCODER_FAILED', `WebP's encoder failed: ${cause.message}.`, { cause });
      });
    if (frames === 1) return still;
    const placement = littleEndian(3, 0, 0, width - 1, height - 1, delayOf(frame));
    const encoded = chunk('ANMF', placement, Buffer.of(NO_BLENDING), ...imageChunksOf(still));
    frameBytes += encoded.length;
    if (HEADER_BYTES + frameBytes > MAX_FILE_BYTES)
      throw new RenderpipeError(
        'RP_ENCODER_FAILED',
        'WebP cannot hold over 4 GiB. Use MP4, or fewer frames.',
      );
    return frame === 0 ? Buffer.concat([Buffer.alloc(HEADER_BYTES), encoded]) : encoded;
  }

  return {
    add: (picture, frame) => file.append(encode(picture, frame)),
    finish: () => file.finish(frames === 1 ? undefined : header),
    abort: () => file.abort(),
  };
}
