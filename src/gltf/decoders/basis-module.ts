// The part of the Basis Universal WebAssembly module that we call. Its package has no types for it.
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
  transcoder_texture_format: Record<'cTFRGBA32' | 'cTFETC1_RGB', { value: number }>;
}
