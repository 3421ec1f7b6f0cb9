// All that the importer needs from its platform. "#gltf-host" in package.json picks host-node.ts or host-browser.ts.

import type { DecodedImage, DecodeOptions } from '../model/index.js';
import type { Basis } from './decoders/basis-module.js';
import type { CheckSize, Folder } from './folder.js';

/** An image whose header has been read. */
export interface OpenedImage {
  readonly width: number;
  readonly height: number;
  /** True if the header shows that it has no alpha. */
  readonly isOpaque?: boolean;
  decode(options?: DecodeOptions): Promise<DecodedImage>;
}

export interface Host {
  /** What `loadModel` takes besides bytes, for its message. */
  readonly sources: string;
  /** A path in Node and a URL in a page, with its folder. Undefined for what is neither. */
  locate(source: unknown): { place: string; folder: string } | undefined;
  /** Gives a model the files in `folder` and in `root`. Its URIs are relative to `folder`. */
  openFolder(folder: string, root: string | undefined): Promise<Folder>;
  /** The absolute path of a place that exists, where places are on disk. */
  pathOf?(place: string): Promise<string>;
  /** Reads a place that the caller chose, wherever it is. Undefined when there is no such file. */
  read(place: string, what: string, checkSize: CheckSize): Promise<Uint8Array | undefined>;
  decodeBase64(text: string): Uint8Array;
  /** PNG, JPEG, WebP or AVIF, as browsers decode them, and with colour profiles ignored as glTF says. */
  openImage(bytes: Uint8Array): Promise<OpenedImage>;
  readDracoWasm(): Promise<BufferSource>;
  loadBasis(): Promise<Basis>;
}
