import { host } from '#gltf-host';
import { quote, RenderpipeError } from '../core.js';
import { type ModelImage, withLazyPixels } from '../model/index.js';
import { ModelFault, reasonOf, unreadable } from './faults.js';
import { unshared } from './files.js';
import { EXPANSION, LIMITS, limitFor } from './limits.js';

type Image = Pick<ModelImage, 'width' | 'height' | 'pixels'>;

function checkSize(what: string, amount: number, limit: number): void {
  if (amount <= limit) return;
  const [found, allowed] = [amount, limit].map((number) => number.toLocaleString('en'));
  throw new ModelFault(
    'RP_BAD_IMAGE',
    `${what} is ${found}, and the limit is ${allowed}. Scale the image down.`,
  );
}

function undecodable(error: unknown): never {
  throw new ModelFault('RP_BAD_IMAGE', `it cannot be decoded (${reasonOf(error)}). Save or copy it again.`);
}

async function read(place: string): Promise<Uint8Array> {
  const bytes = await host.read(place, 'the image', (size) =>
    checkSize('its size in bytes', size, LIMITS.fileBytes),
  );
  if (bytes === undefined) throw unreadable('the image does not exist. Check the path.');
  return bytes;
}

async function decodeImage(bytes: Uint8Array): Promise<Image> {
  // Every worker imports the scene, and only the game thread needs the decoders.
  const { FORMAT_NAMES, formatOf } = await import('./images.js');
  const format = formatOf(bytes);
  if (!format)
    throw new ModelFault('RP_BAD_IMAGE', `it is not a ${FORMAT_NAMES} image. Save it again as PNG or JPEG.`);
  const { width, height, decode } = await format.open(bytes).catch(undecodable);
  checkSize('its longer side in pixels', Math.max(width, height), LIMITS.imageSide);
  checkSize(
    `its count of pixels, from ${bytes.length} bytes,`,
    width * height,
    limitFor(EXPANSION.pixels, bytes.length),
  );
  const decoded = await decode().catch(undecodable);
  if (!('pixels' in decoded)) return withLazyPixels({ width, height }, decoded);
  const { pixels } = decoded;
  return { width, height, pixels: new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.length) };
}

/**
 * Decodes a PNG, JPEG, WebP, AVIF or KTX2 image to 8-bit RGBA, as `loadModel` does a model's. It takes bytes, or in Node
 * a path or `file:` URL, or in a page a URL. It needs no runtime, and in Node never uses the network. A KTX2 image
 * is decoded only if its `pixels` are read, and until then `scene.addTexture` can keep it compressed.
 *
 * @example
 * const heart = scene.addTexture(await loadImage('heart.png'));
 */
export async function loadImage(source: string | URL | Uint8Array): Promise<Image> {
  const file = host.locate(source);
  if (file === undefined && !(source instanceof Uint8Array))
    throw new RenderpipeError('RP_BAD_ARGUMENT', `loadImage takes ${host.sources} or a Uint8Array.`);
  try {
    return await decodeImage(file ? await read(file.place) : unshared(source as Uint8Array));
  } catch (error) {
    if (!(error instanceof ModelFault)) throw error;
    throw new RenderpipeError(error.code, `${file ? quote(file.place) : 'loadImage()'}: ${error.message}`);
  }
}
