// The importer in a page or a web worker. It fetches the URL that it is given, and files in the folder of that.

import type { Basis } from './decoders/basis-module.js';
import { reasonOf, unreadable } from './faults.js';
import { readFirst } from './folder.js';
import type { Host } from './host.js';
import type { FileName } from './uris.js';

/** One context for the whole page, because browsers allow only a few at a time. */
let gl: WebGL2RenderingContext | null = null;

/** Undefined if the context has been lost, which leaves the pixels black. */
function readThroughWebGl(bitmap: ImageBitmap): Uint8Array | undefined {
  gl ??= new OffscreenCanvas(1, 1).getContext('webgl2');
  if (gl === null) throw new Error('WebGL 2, through which its pixels are read, is turned off');
  const { width, height } = bitmap;
  // A lost context has no limit to tell.
  if (Math.max(width, height) > (gl.getParameter(gl.MAX_TEXTURE_SIZE) || Infinity))
    throw new Error(`${width}x${height} is more than this GPU takes`);
  const [texture, framebuffer] = [gl.createTexture(), gl.createFramebuffer()];
  const pixels = new Uint8Array(4 * width * height);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  // Unlike `isContextLost`, this asks the GPU's process, and so knows of a loss at once.
  const hasRead = gl.checkFramebufferStatus(gl.FRAMEBUFFER) === gl.FRAMEBUFFER_COMPLETE;
  gl.deleteFramebuffer(framebuffer);
  gl.deleteTexture(texture);
  if (hasRead) return pixels;
  gl = null;
  return undefined;
}

/** A 2D canvas would premultiply, and so lose the colour of clear texels, which opaque materials show. */
function pixelsOf(bitmap: ImageBitmap): Uint8Array {
  try {
    // The second reading has a new context.
    const pixels = readThroughWebGl(bitmap) ?? readThroughWebGl(bitmap);
    if (pixels === undefined) throw new Error('the GPU, through which its pixels are read, is lost or full');
    return pixels;
  } finally {
    bitmap.close();
  }
}

function absoluteUrl(url: string | URL, base = globalThis.document?.baseURI ?? location.href) {
  return URL.canParse(url, base) ? new URL(url, base).href : undefined;
}

export const host: Host = {
  sources: 'a URL',

  locate(source) {
    if (typeof source !== 'string' && !(source instanceof URL)) return undefined;
    const place = absoluteUrl(source);
    return place ? { place, folder: place.replace(/[?#].*/s, '').replace(/[^/]*$/, '') } : undefined;
  },

  // A request carries the user's cookies, so the rest of the site is as private as the rest of a disk.
  async openFolder(folder, root) {
    const [base, top] = [folder, root ?? folder].map((url) => absoluteUrl(url)?.replace(/\/?$/, '/'));
    const urlOf = ({ path, query }: FileName) =>
      base && absoluteUrl(path.split('/').map(encodeURIComponent).join('/') + query, base);
    const allows = (name: FileName) => [base, top].some((url) => url && urlOf(name)?.startsWith(url));
    return {
      read(names, what, checkSize) {
        // A query may be what grants access, and a server that wants it answers 403 and not 404 without.
        const ordered = names.toSorted((a, b) => b.query.length - a.query.length);
        return readFirst(ordered, allows, (name) => host.read(urlOf(name) as string, what, checkSize));
      },
    };
  },

  async read(url, what, checkSize) {
    const failed = (error: unknown): never => {
      throw unreadable(`${what} cannot be fetched: ${reasonOf(error)}. Check the URL, and its CORS headers.`);
    };
    const response = await fetch(url).catch(failed);
    // Servers of single-page applications answer every unknown URL with their page.
    const isPage = response.headers.get('Content-Type')?.startsWith('text/html');
    if (response.status === 404 || (response.ok && isPage)) return undefined;
    if (!response.ok) failed(`status ${response.status}`);
    const blob = await response.blob().catch(failed);
    checkSize(blob.size);
    return new Uint8Array(await blob.arrayBuffer());
  },

  decodeBase64(text) {
    // As lenient as Node's decoder, so that a model loads in both or in neither.
    const digits = text
      .replaceAll('-', '+')
      .replaceAll('_', '/')
      .replace(/[^A-Za-z\d+/]/g, '');
    const binary = atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
    return bytes;
  },

  async openImage(bytes) {
    const blob = new Blob([bytes as Uint8Array<ArrayBuffer>]);
    const bitmap = await createImageBitmap(blob, { premultiplyAlpha: 'none', colorSpaceConversion: 'none' });
    return { width: bitmap.width, height: bitmap.height, decode: async () => ({ pixels: pixelsOf(bitmap) }) };
  },

  async readDracoWasm() {
    const response = await fetch(new URL('draco3d/draco_decoder.wasm', import.meta.url));
    return response.arrayBuffer();
  },

  async loadBasis() {
    const entry = (await import('ktx2-encoder')) as unknown as {
      BrowserBasisEncoder: new () => { init(): Promise<Basis> };
    };
    return new entry.BrowserBasisEncoder().init();
  },
};
