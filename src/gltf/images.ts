import { host } from '#gltf-host';
import { quote } from '../core.js';
import { type DeferredImage, deferImage, type ModelImage } from '../model/index.js';
import { bytesOfView } from './buffers.js';
import type { ImageFormat } from './extensions/extension.js';
import { EXTENSIONS } from './extensions/index.js';
import { damaged, describe, ModelFault, reasonOf } from './faults.js';
import type { ModelFiles } from './files.js';
import type { OpenedImage } from './host.js';
import { Budget, EXPANSION } from './limits.js';
import type { Gltf } from './schema.js';

const ALL_PIXELS = 'the count of pixels in all images';

/** Huffman coding takes at least a bit for each block of 8 by 8. */
const JPEG_PIXELS_PER_BYTE = 8 * 64;

/** Unlike the other decoders, JPEG's goes on past the end of the data, and fills what is left with grey. */
async function openJpeg(bytes: Uint8Array): Promise<OpenedImage> {
  const image = await host.openImage(bytes);
  if (image.width * image.height <= JPEG_PIXELS_PER_BYTE * bytes.length) return image;
  throw new Error(`${bytes.length} bytes cannot hold ${image.width}x${image.height} pixels`);
}

/** Formats are told by content: declared types are often wrong, and the decoder knows more than glTF allows. */
const FORMATS: ImageFormat[] = [
  { signature: /^\x89PNG/, open: host.openImage },
  { signature: /^\xff\xd8\xff/, open: openJpeg },
  ...EXTENSIONS.flatMap(({ imageFormat }) => imageFormat ?? []),
];

export const FORMAT_NAMES = 'PNG, JPEG, WebP, AVIF or KTX2';

export function formatOf(bytes: Uint8Array): ImageFormat | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  return FORMATS.find(({ signature }) => signature.test(start));
}

function defer(
  opened: OpenedImage,
  needsNoMips: boolean,
  undecodable: (error: unknown) => never,
): DeferredImage {
  return {
    isOpaque: opened.isOpaque ?? false,
    async decode(options) {
      const decoded = await opened.decode(options).catch(undecodable);
      if ('pixels' in decoded) return decoded;
      return {
        ...decoded,
        needsNoMips,
        transcode(...range) {
          try {
            return decoded.transcode(...range);
          } catch (error) {
            return undecodable(error);
          }
        },
      };
    },
  };
}

/**
 * Reads the headers of the given images of the file, and checks their sizes. All are left deferred. `storedBytes` grows
 * as their files are read. `mipmapped` are the images whose mips a map samples.
 */
export async function openImages(
  modelName: string,
  gltf: Gltf,
  sources: readonly number[],
  mipmapped: ReadonlySet<number>,
  buffers: Uint8Array[],
  files: ModelFiles,
  storedBytes: () => number,
): Promise<ModelImage[]> {
  const allPixels = Budget.of(files.limits, 'texturePixels', ALL_PIXELS);
  const images: ModelImage[] = [];
  for (const source of sources) {
    const image = gltf.images[source];
    const part = describe('image', source, image);
    const file = image.uri?.startsWith('data:') ? undefined : image.uri;
    const owner = file ? `${part} in ${quote(file)}` : part;
    const undecodable = (error: unknown): never => {
      throw damaged(`${owner} cannot be decoded (${reasonOf(error)})`).in(modelName);
    };

    let bytes: Uint8Array;
    if (image.bufferView !== undefined) bytes = bytesOfView(gltf, buffers, image.bufferView, part);
    else if (image.uri) bytes = await files.readUri(image.uri, part);
    else throw damaged(`${part} has neither a URI nor a buffer view`);

    const format = formatOf(bytes);
    if (!format) {
      const cause = bytes.length === 0 ? 'is empty' : `is not a ${FORMAT_NAMES} image`;
      throw new ModelFault('RP_BAD_MODEL', `${owner} ${cause}. Save it again as PNG or JPEG.`);
    }
    const opened = await format.open(bytes).catch(undecodable);
    const { width, height } = opened;
    Budget.of(files.limits, 'textureSize', `the longer side of ${owner} in pixels`).spend(
      Math.max(width, height),
    );
    allPixels.spend(width * height);
    Budget.backedBy(storedBytes(), EXPANSION.pixels, ALL_PIXELS).spend(allPixels.spent);
    const name = image.name || file || part;
    images.push(deferImage({ name, width, height }, defer(opened, !mipmapped.has(source), undecodable)));
  }
  return images;
}
