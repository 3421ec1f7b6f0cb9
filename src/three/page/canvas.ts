// A canvas element whose pixels are on a render thread. The browser would give its readers an old picture or a blank
// one, with no sign of that. So each reader that may wait gets the right picture, and each other is refused by name.
import type { Reflected } from '../protocol.js';

/** The canvas's renderer. */
export interface CanvasOwner {
  size: { width: number; height: number };
  resize(side: 'width' | 'height', pixels: number): void;
  capture(encoding?: ImageEncodeOptions): Promise<unknown>;
  context(): unknown;
  refuse(call: string): never;
}

const owners = new WeakMap<object, CanvasOwner>();

/** The methods that read an image source at once, by class. */
const READERS: Record<string, string[]> = {
  CanvasRenderingContext2D: ['drawImage', 'createPattern'],
  OffscreenCanvasRenderingContext2D: ['drawImage', 'createPattern'],
  WebGLRenderingContext: ['texImage2D', 'texSubImage2D'],
  WebGL2RenderingContext: ['texImage2D', 'texSubImage2D', 'texImage3D', 'texSubImage3D'],
  GPUQueue: ['copyExternalImageToTexture'],
};

let areReadersGuarded = false;

function guardReaders(): void {
  if (areReadersGuarded) return;
  areReadersGuarded = true;
  const scope: Reflected = globalThis;
  for (const [className, names] of Object.entries(READERS)) {
    const prototype = scope[className]?.prototype;
    for (const name of prototype === undefined ? [] : names) {
      const read = prototype[name];
      prototype[name] = function (this: unknown, ...args: Reflected[]): unknown {
        const source = name.startsWith('tex') ? args.at(-1) : (args[0]?.source ?? args[0]);
        owners.get(source)?.refuse(`${name}() of the renderer's canvas`);
        return read.apply(this, args);
      };
    }
  }
  const { createImageBitmap, VideoFrame } = scope;
  scope.createImageBitmap = (source: object, ...rest: unknown[]): Promise<ImageBitmap> =>
    owners
      .get(source)
      ?.capture()
      .then((picture) => createImageBitmap(picture, ...rest)) ?? createImageBitmap(source, ...rest);
  if (VideoFrame === undefined) return;
  scope.VideoFrame = new Proxy(VideoFrame, {
    construct(Class, args, newTarget) {
      owners.get(args[0])?.refuse("new VideoFrame() of the renderer's canvas");
      return Reflect.construct(Class, args, newTarget);
    },
  });
}

/** Styled as three.js styles the one that it makes. */
export function newCanvas(): HTMLCanvasElement {
  const canvas = document.createElement('canvas');
  canvas.style.display = 'block';
  return canvas;
}

export function takeOverCanvas(canvas: HTMLCanvasElement, owner: CanvasOwner): void {
  guardReaders();
  owners.set(canvas, owner);
  // The element's own size follows only when a frame is shown, and applications compare with it to resize.
  for (const side of ['width', 'height'] as const) {
    const set = (pixels: number): void => owner.resize(side, pixels);
    Object.defineProperty(canvas, side, { get: () => owner.size[side], set, configurable: true });
  }
  const methods = {
    getContext: (type: string) => (type === 'webgl2' ? owner.context() : null),
    toDataURL: () => owner.refuse("toDataURL() of the renderer's canvas"),
    toBlob(callback: BlobCallback, type?: string, quality?: number): void {
      owner.capture({ type, quality }).then(callback as (picture: unknown) => void, () => callback(null));
    },
  };
  for (const [name, value] of Object.entries(methods))
    Object.defineProperty(canvas, name, { value, writable: true, configurable: true });
}
