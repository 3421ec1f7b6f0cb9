// The images that createImageBitmap gets wrong are uploaded to the page's own context, and read back:
//
// - A WebGL canvas without premultiplied alpha may hold data in each channel, as the glyph atlas of troika's text does.
//   A bitmap of it has lost the colours of its transparent pixels.
// - Chrome's bitmap of an SVG image is too dark where that is translucent.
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

/** A blob's address does not tell its type. */
const MAY_BE_SVG = /^(data:image\/svg|blob:)|\.svg($|[?#])/i;

/** The pixels, with straight alpha. Undefined for any other image, and for one that WebGL refuses. */
export function readBack(image: Reflected, decoding: ImageBitmapOptions): ImageData | undefined {
  const isAffected =
    image instanceof HTMLImageElement ? MAY_BE_SVG.test(image.currentSrc) : straight.has(image);
  const { naturalWidth: width = image.width, naturalHeight: height = image.height } = image;
  const gl = isAffected && width * height > 0 ? pageContext() : undefined;
  if (gl === undefined || Math.max(width, height) > gl.getParameter(gl.MAX_TEXTURE_SIZE)) return undefined;
  const [texture, framebuffer] = [gl.createTexture(), gl.createFramebuffer()];
  try {
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, decoding.imageOrientation === 'flipY');
    const conversion = decoding.colorSpaceConversion === 'none' ? gl.NONE : gl.BROWSER_DEFAULT_WEBGL;
    gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, conversion);
    gl.texImage2D(
      gl.TEXTURE_2D,
      0,
      gl.RGBA,
      width,
      height,
      0,
      gl.RGBA,
      gl.UNSIGNED_BYTE,
      image as TexImageSource,
    );
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    const pixels = new ImageData(width, height);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels.data);
    return gl.getError() === gl.NO_ERROR ? pixels : undefined;
  } catch {
    // It is tainted. The attempt at a bitmap tells the user so.
    return undefined;
  } finally {
    gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, false);
    gl.deleteFramebuffer(framebuffer);
    gl.deleteTexture(texture);
  }
}
