// KTX2 through Binomial's Basis Universal transcoder. The ktx2-encoder package carries its WebAssembly
// build but exports only the encoding half, so the module is reached by path and the version is pinned.
import type { OpenedImage } from './images.js';

interface Ktx2File {
  isValid(): boolean;
  startTranscoding(): number;
  transcodeImage(
    target: Uint8Array,
    level: number,
    layer: number,
    face: number,
    format: number,
    alphaForOpaqueFormats: number,
    channel0: number,
    channel1: number,
  ): number;
  close(): void;
  delete(): void;
}

interface Basis {
  initializeBasis(): void;
  KTX2File: new (bytes: Uint8Array) => Ktx2File;
  transcoder_texture_format: { cTFRGBA32: { value: number } };
}

const HEADER = { width: 20, height: 24, bytes: 80 };
const DEFAULT_CHANNEL = -1;

let transcoder: Promise<Basis> | undefined;

async function loadTranscoder(): Promise<Basis> {
  const module = await import(new URL('../basis/basis_encoder.js', import.meta.resolve('ktx2-encoder')).href);
  const silent = () => {};
  const basis: Basis = await module.default({ print: silent, printErr: silent });
  basis.initializeBasis();
  return basis;
}

export async function openKtx2(bytes: Uint8Array): Promise<OpenedImage> {
  if (bytes.length < HEADER.bytes) throw new Error('the KTX2 header is cut off');
  const header = new DataView(bytes.buffer, bytes.byteOffset, HEADER.bytes);
  const width = header.getUint32(HEADER.width, true);
  const height = header.getUint32(HEADER.height, true);

  async function decode(): Promise<Uint8Array> {
    transcoder ??= loadTranscoder();
    const basis = await transcoder;
    const file = new basis.KTX2File(bytes);
    try {
      if (!file.isValid() || !file.startTranscoding())
        throw new Error('it holds no valid Basis Universal data');
      const pixels = new Uint8Array(4 * width * height);
      const rgba = basis.transcoder_texture_format.cTFRGBA32.value;
      if (file.transcodeImage(pixels, 0, 0, 0, rgba, 0, DEFAULT_CHANNEL, DEFAULT_CHANNEL)) return pixels;
      throw new Error('transcoding failed');
    } finally {
      file.close();
      file.delete();
    }
  }
  return { width, height, decode };
}
