// The part of the Basis Universal WebAssembly module that we call. Its package has no types for it.
export interface Ktx2File {
  isValid(): boolean;
  isETC1S(): boolean;
  isUASTC(): boolean;
  getHasAlpha(): boolean | number;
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

export type BasisFormat =
  | 'cTFRGBA32'
  | 'cTFASTC_4x4_RGBA'
  | 'cTFBC1_RGB'
  | 'cTFBC3_RGBA'
  | 'cTFBC7_RGBA'
  | 'cTFETC1_RGB'
  | 'cTFETC2_RGBA';

export interface Basis {
  initializeBasis(): void;
  KTX2File: new (bytes: Uint8Array) => Ktx2File;
  transcoder_texture_format: Record<BasisFormat, { value: number }>;
}
