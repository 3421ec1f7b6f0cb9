// The scenes' textures, made here so that nothing is loaded from outside.
import { PNG } from 'pngjs';

/** An opaque square image whose `colorAt(x, y)` gives red, green and blue bytes. */
function paint(side, colorAt) {
  const data = new Uint8ClampedArray(side * side * 4);
  for (let y = 0; y < side; y++)
    for (let x = 0; x < side; x++) data.set([...colorAt(x, y), 255], (y * side + x) * 4);
  return { width: side, height: side, data };
}

/** Squares small enough to alias without mips. */
export const checkerboard = (side = 128) =>
  paint(side, (x, y) => ((x ^ y) & 2 ? [255, (x * 255) / side, 40] : [0, 40, (y * 255) / side]));

/** A white corner on two ramps, so that a flip or a swap of channels shows. */
export const ramps = (side = 32) =>
  paint(side, (x, y) =>
    x < side / 2 && y < side / 4 ? [255, 255, 255] : [(x * 255) / side, (y * 255) / side, 60],
  );

export const encodePng = (image) =>
  new Uint8Array(PNG.sync.write({ ...image, data: Buffer.from(image.data) }));
