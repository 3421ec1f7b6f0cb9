// What a window and a back end share. A surface, as `present` takes it, is the address of these words.
//
// The window's thread fills them in before it gives the address out, and afterwards writes only the size and CLOSED.
// The executor sets IN_USE with a compare-and-swap from 0, so never once the window is closed, and clears it after it
// has destroyed all that it made for the window. The window is destroyed only when it is closed and not in use.
import { layout } from '../memory/views.js';

/** `createSurface` is the address of `glfwCreateWindowSurface`, and `window` is what to give it. */
export const Surface = layout(
  'createSurface',
  'createSurfaceHigh',
  'window',
  'windowHigh',
  'tag',
  'state',
  'width',
  'height',
);

/** Tells a surface from any other number. */
export const SURFACE_TAG = 0x57696e64;

export const SurfaceState = { open: 0, inUse: 1, closed: 2 } as const;
