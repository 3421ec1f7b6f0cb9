// KTX2 through Binomial's Basis Universal transcoder, whose WebAssembly build the ktx2-encoder package carries.
import { host } from '#gltf-host';
import type { OpenedImage } from './images.js';

interface Ktx2File {
  isValid(): boolean;
  getLevels(): number;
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

export interface Basis {
  initializeBasis(): void;
  KTX2File: new (bytes: Uint8Array) => Ktx2File;
  transcoder_texture_format: { cTFRGBA32: { value: number } };
}

const HEADER = { width: 20, height: 24, bytes: 80 };
const DEFAULT_CHANNEL = -1;

let transcoder: Promise<Basis> | undefined;

export async function openKtx2(bytes: Uint8Array): Promise<OpenedImage> {
  if (bytes.length < HEADER.bytes) throw new Error('the KTX2 header is cut off');
  const header = new DataView(bytes.buffer, bytes.byteOffset, HEADER.bytes);
  const width = header.getUint32(HEADER.width, true);
  const height = header.getUint32(HEADER.height, true);

  async function decode(): ReturnType<OpenedImage['decode']> {
    transcoder ??= host.loadBasis();
    const basis = await transcoder;
    const file = new basis.KTX2File(bytes);
    try {
      if (!file.isValid() || !file.startTranscoding())
        throw new Error('it holds no valid Basis Universal data');
      const rgba = basis.transcoder_texture_format.cTFRGBA32.value;
      const length = Math.min(file.getLevels(), 32 - Math.clz32(width | height));
      const [pixels, ...mips] = Array.from({ length }, (_, level) => {
        const texels = new Uint8Array(4 * (width >> level || 1) * (height >> level || 1));
        if (file.transcodeImage(texels, level, 0, 0, rgba, 0, DEFAULT_CHANNEL, DEFAULT_CHANNEL))
          return texels;
        throw new Error('transcoding failed');
      });
      return mips.length > 0 ? { pixels, mips } : { pixels };
    } finally {
      file.close();
      file.delete();
    }
  }
  return { width, height, decode };
}
