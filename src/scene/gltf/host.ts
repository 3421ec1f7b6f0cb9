// All that the importer needs from its platform. "#gltf-host" in package.json picks host-node.ts or host-browser.ts.
import type { DecoderModule } from 'draco3dgltf';
import type { OpenedImage } from './images.js';
import type { Basis } from './ktx2.js';

export interface Host {
  /** What `loadModel` takes besides bytes, for its message. */
  readonly sources: string;
  /** A path in Node and a URL in a page, with its folder. Undefined for what is neither. */
  locate(source: unknown): { place: string; folder: string } | undefined;
  /** The place of a file that a model names. */
  resolve(folder: string, name: string): string;
  /** The place of a file whose name differs in case alone, where the platform can list folders. */
  inAnyCase?(place: string): Promise<string | undefined>;
  /** Undefined when there is no such file. `admit` is told the size, before the bytes are read where possible. */
  read(place: string, what: string, admit: (bytes: number) => void): Promise<Uint8Array | undefined>;
  decodeBase64(text: string): Uint8Array;
  /** PNG, JPEG, WebP or AVIF, as browsers decode them, and with colour profiles ignored as glTF says. */
  openImage(bytes: Uint8Array): Promise<OpenedImage>;
  loadDraco(): Promise<DecoderModule>;
  loadBasis(): Promise<Basis>;
}
