// The renderer's calls that need more than their arguments sent.
import type { Material } from 'three';
import { RenderpipeError } from '../../base/errors.js';
import type { NumberArray, Reflected } from '../protocol.js';
import type { Link } from './links/link.js';
import { livesOnGpu } from './links/textures.js';
import type { Recorder } from './recorder.js';

export function materialsOf(scene: Reflected): Set<Material> {
  const materials = new Set<Material>();
  scene.traverse(({ material = [] }: Reflected) => {
    for (const each of [material].flat()) if (each) materials.add(each);
  });
  return materials;
}

export async function readTarget(
  recorder: Recorder,
  target: Reflected,
  rest: unknown[],
): Promise<NumberArray> {
  if (!target?.isRenderTarget) {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      'readRenderTargetPixelsAsync() takes a render target first.',
    );
  }
  const pixels = (await recorder.request(['readRenderTargetPixelsAsync'], [target, ...rest], (pass) => {
    for (const texture of target.textures)
      pass.touch('read', (recorder.tracker.links.linkOf(texture) as Link).id);
  })) as NumberArray;
  const buffer = rest.find(ArrayBuffer.isView) as NumberArray | undefined;
  // A target that was never drawn to gives nothing, and leaves the buffer as it is.
  if (pixels !== undefined) buffer?.set(pixels);
  return pixels && (buffer ?? pixels);
}

export function copyTexture(
  recorder: Recorder,
  source: Reflected,
  destination: Reflected,
  rest: unknown[],
): void {
  const { links } = recorder.tracker;
  // Of a source that was never uploaded, three.js takes the image as it is now, with the destination's settings.
  const isOnPage = !livesOnGpu(source) && links.existing(source) === undefined;
  if (isOnPage) {
    const { flipY, premultiplyAlpha } = destination;
    const image = Object.assign(Object.create(source.source), { version: 1 });
    source = Object.assign(Object.create(source), {
      source: image,
      version: 1,
      flipY,
      premultiplyAlpha,
      _listeners: undefined,
      onUpdate: null,
    });
  }
  recorder.call(['copyTextureToTexture'], [source, destination, ...rest], {
    touch: (pass) => recorder.writeTo(pass, destination),
  });
  if (isOnPage) links.release(source);
}

export function drawDirectly(recorder: Recorder, args: (Reflected | null)[]): void {
  const { tracker } = recorder;
  const object = args[4] as Reflected;
  const link = tracker.links.linkOf(object) as Link;
  // Only `render` computes these.
  link.set('modelViewMatrix', { items: object.modelViewMatrix.toArray() });
  link.set('normalMatrix', { items: object.normalMatrix.toArray() });
  recorder.call(['renderBufferDirect'], args, { touch: (pass, attachments) => attachments.draw(pass) });
}
