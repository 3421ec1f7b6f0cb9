// Dawn with the two functions that `renderpipe/gpu` adds to it, so that a scene's code is the same on both sides.
import { PNG } from 'pngjs';
import { create, globals } from 'webgpu';
import { DawnCanvas } from './dawn-canvas.js';

export { create, globals };
export const createCanvas = (width, height) => new DawnCanvas(width, height);

class ImageData {
  constructor(data, width, height) {
    Object.assign(this, { data, width, height });
  }
}

class ImageBitmap {
  constructor({ data, width, height }) {
    Object.assign(this, { data, width, height });
  }

  close() {}
}

class ProgressEvent extends Event {
  constructor(type, { lengthComputable, loaded, total }) {
    super(type);
    Object.assign(this, { lengthComputable, loaded, total });
  }
}

function flipped({ data, width, height }) {
  const rows = new Uint8Array(data.length);
  for (let y = 0; y < height; y++)
    rows.set(data.subarray(y * width * 4, (y + 1) * width * 4), (height - 1 - y) * width * 4);
  return { data: rows, width, height };
}

async function createImageBitmap(source, { imageOrientation } = {}) {
  const image = source instanceof Blob ? PNG.sync.read(Buffer.from(await source.arrayBuffer())) : source;
  return new ImageBitmap(imageOrientation === 'flipY' ? flipped(image) : image);
}

/** The nearest half float. The smallest, 1 / 255, is not subnormal. */
function unormToHalf(byte) {
  const exponent = Math.floor(Math.log2(byte / 255));
  return byte && ((exponent + 14) << 10) + Math.round((byte / 255) * 2 ** (10 - exponent));
}

/** The formats that the scenes copy images into. Babylon.js's PBR lookup table is in half floats. */
const TEXELS = {
  rgba8unorm: (bytes) => new Uint8Array(bytes),
  'rgba8unorm-srgb': (bytes) => new Uint8Array(bytes),
  rgba16float: (bytes) => Uint16Array.from(bytes, unormToHalf),
};

/** Only whole images, with straight alpha. */
function copyExternalImageToTexture({ source, flipY }, { premultipliedAlpha, ...destination }, size) {
  const { format } = destination.texture;
  // three.js would swallow an exception, and anything printed fails the scene.
  if (premultipliedAlpha || !TEXELS[format]) return console.error(`The shim cannot copy into ${format}.`);
  const texels = TEXELS[format]((flipY ? flipped(source) : source).data);
  this.writeTexture(destination, texels, { bytesPerRow: texels.byteLength / source.height }, size);
}

/** The standard's sets have it and Babylon.js calls it, but Dawn's lack it. */
function forEach(callback) {
  for (const feature of this) callback(feature, feature, this);
}

export function installGlobals(gpu) {
  globals.GPUSupportedFeatures.prototype.forEach = forEach;
  globals.GPUQueue.prototype.copyExternalImageToTexture = copyExternalImageToTexture;
  Object.defineProperty(globalThis, 'navigator', { value: { gpu }, configurable: true });
  Object.assign(globalThis, globals, {
    self: globalThis,
    requestAnimationFrame: (callback) => Number(setTimeout(() => callback(performance.now()), 16)),
    cancelAnimationFrame: clearTimeout,
    ImageData,
    ImageBitmap,
    ProgressEvent,
    createImageBitmap,
  });
}
