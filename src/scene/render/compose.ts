// The passes that take a view's finished picture elsewhere.
import type { TextureFormat, TextureHandle } from '../../core.js';
import type { GraphBuilder, GraphTexture } from '../../render-graph/index.js';
import type { FullScreen } from '../passes/full-screen.js';
import type { Frame, ViewRequest } from './frame.js';
import { PICTURE_FORMAT } from './pipelines.js';

export const VIEW_TEXTURE_FORMAT = 'rgba8unorm-srgb';

/** Shows another view's picture over a part of `target`, which is premultiplied. */
export function addInset(
  builder: GraphBuilder,
  fullScreen: FullScreen,
  picture: TextureHandle,
  { frame, corner = [0, 0] }: ViewRequest,
  target: GraphTexture,
  format: TextureFormat,
  whole: Frame,
): void {
  const [left, top] = [Math.max(corner[0], 0), Math.max(corner[1], 0)];
  const right = Math.min(corner[0] + frame.width, whole.width);
  const bottom = Math.min(corner[1] + frame.height, whole.height);
  if (left >= right || top >= bottom) return;
  fullScreen.add(builder, {
    label: 'Viewport',
    fragment: `let color = textureLoad(pictureTexture, vec2i(in.pixel - parameters.corner), 0);
      return vec4f(color.rgb * color.a, color.a);`,
    parameters: { corner, picture: builder.importTexture(picture) },
    target,
    format,
    blend: 'over',
    scissor: [left, top, right - left, bottom - top],
  });
}

export function addUnpremultiply(
  builder: GraphBuilder,
  fullScreen: FullScreen,
  layers: GraphTexture,
  target: GraphTexture,
): void {
  fullScreen.add(builder, {
    label: 'Unpremultiply',
    fragment: `let color = textureLoad(layersTexture, vec2i(in.pixel), 0);
      return vec4f(color.rgb / max(color.a, 1e-4), color.a);`,
    parameters: { layers },
    target,
    format: PICTURE_FORMAT,
  });
}

/** Materials sample a copy, which has mip levels, and which the view itself can see while it is drawn. */
export function addTextureCopy(
  builder: GraphBuilder,
  fullScreen: FullScreen,
  picture: GraphTexture,
  texture: TextureHandle,
): void {
  const target = builder.importTexture(texture);
  fullScreen.add(builder, {
    label: 'View texture',
    fragment: `let color = textureLoad(pictureTexture, vec2i(in.pixel), 0);
      return vec4f(decodeSrgb(color.rgb), color.a);`,
    parameters: { picture },
    target,
    format: VIEW_TEXTURE_FORMAT,
  });
  builder.addPass({
    label: 'View texture levels',
    writes: [target],
    record: (immediate) => immediate.generateMipmaps(texture),
  });
}
