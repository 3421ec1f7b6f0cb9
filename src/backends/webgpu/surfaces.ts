import { onDetach } from '../../base/context.js';

/** On the RHI thread: the canvases that are mounted. */
export const surfaces = new Map<number, { readonly canvas: OffscreenCanvas; context?: GPUCanvasContext }>();

export function dropSurface(surface: number): void {
  surfaces.get(surface)?.context?.unconfigure();
  surfaces.delete(surface);
}

onDetach(() => {
  for (const surface of surfaces.keys()) dropSurface(surface);
});
