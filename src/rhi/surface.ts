// The shared record through which a native window and a back end cooperate. A surface, as `present` takes it, is the
// address of that record. The window's thread fills it in before it gives the address out. Each bit of `state` changes
// atomically.
//
// Lifetime. The executor sets `inUse`, and backs off if it finds `closed`. It clears the bit after it has destroyed all
// that it made for the window. The window is destroyed only when it is closed and not in use.
//
// The VkSurfaceKHR. macOS allows only the window's thread to make one. While `needsHandle` is set, `handle` and
// `result` belong to that thread, which writes them and clears the bit. The executor sets it again if the surface is
// lost.
//
// Window messages. On Windows a swapchain call may wait for the window's thread to answer a message. The executor makes
// `calls` odd and wakes that thread, which pumps messages until it is even. The executor counts before it reads
// `exiting`, and the window's thread sets `exiting` before it reads the count, so no call is left unanswered when the
// process ends.
import { type Address, layout } from '../memory/views.js';

/** `failures` counts the presents that have failed in a row, and `problem` is the interned message of the last one. */
export const Surface = layout(
  'handle',
  'handleHigh',
  'failingSince',
  'failingSinceHigh',
  'tag',
  'state',
  'width',
  'height',
  'result',
  'calls',
  'failures',
  'problem',
);

/** Tells a surface from any other number. */
export const SURFACE_TAG = 0x57696e64;

export const SurfaceState = { inUse: 1, closed: 2, needsHandle: 4, exiting: 8 } as const;

/** `glfwCreateWindowSurface`, for one window. It returns a VkResult. */
export type CreateSurface = (instance: bigint, created: BigUint64Array) => number;

/** The back end's part on the window's thread. */
export interface SurfaceOwner {
  /** Writes `handle` and `result`, having destroyed the handle that was there. */
  renew(surface: Address, create: CreateSurface): void;
  destroy(surface: Address): void;
}
