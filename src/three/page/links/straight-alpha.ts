// A WebGL canvas without premultiplied alpha may hold data in each channel, as the glyph atlas of troika's text does.
// createImageBitmap would multiply its colours by its alpha, and so lose them. It is read through WebGL instead.
import type { Reflected } from '../../protocol.js';
import { pageContext } from '../probe.js';

const straight = new WeakSet<object>();

// To ask a canvas for its context would give it one if it had none, so the making of contexts is watched.
for (const Canvas of typeof document === 'object'
  ? [globalThis.HTMLCanvasElement, globalThis.OffscreenCanvas]
  : []) {
  const prototype: Reflected | undefined = Canvas?.prototype;
  const getContext = prototype?.getContext;
  if (prototype === undefined) continue;
  prototype.getContext = function (this: object, ...args: Reflected[]): unknown {
    const context = getContext.apply(this, args);
    if (args[1]?.premultipliedAlpha === false && context?.getContextAttributes().premultipliedAlpha === false)
      straight.add(this);
    return context;
  };
}

/** Undefined for any other image. */
export function readStraightAlpha(image: Reflected, flipY: boolean): ImageData | undefined {
  const gl = straight.has(image) && image.width * image.height > 0 ? pageContext() : undefined;
  if (gl === undefined) return undefined;
  const pixels = new ImageData(image.width, image.height);
  const [texture, framebuffer] = [gl.createTexture(), gl.createFramebuffer()];
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, flipY);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image as TexImageSource);
  gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, false);
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.readPixels(0, 0, pixels.width, pixels.height, gl.RGBA, gl.UNSIGNED_BYTE, pixels.data);
  gl.deleteFramebuffer(framebuffer);
  gl.deleteTexture(texture);
  return pixels;
}
