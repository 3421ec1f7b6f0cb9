import type { Picture } from '../../../scene/index.js';
import { create } from '../dom.js';

export function download(name: string, contents: Blob): void {
  const href = URL.createObjectURL(contents);
  create('a', { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** Not through a 2D canvas, which would premultiply, and so change the colour of half-clear pixels. */
export async function encodePng({ width, height, pixels }: Picture): Promise<Blob> {
  const image = new ImageData(new Uint8ClampedArray(pixels), width, height);
  const canvas = new OffscreenCanvas(width, height);
  const bitmap = await createImageBitmap(image, { premultiplyAlpha: 'none' });
  canvas.getContext('bitmaprenderer')?.transferFromImageBitmap(bitmap);
  return canvas.convertToBlob({ type: 'image/png' });
}
