// "renderpipe/gpu" has a copy of the runtime of its own, and presents to windows that the user's copy has opened. So a
// window is told which copy to link to.
import { RenderpipeError } from '../base/errors.js';
import type { CreateSurface } from '../rhi/surface.js';
import { type PumpedWindow, startPumping, stopPumping } from './message-pump.js';
import { SurfaceLink } from './surface-link.js';
import type { Window } from './types.js';

/** What a window needs of one copy. */
export const thisCopy = {
  link: (create: CreateSurface): SurfaceLink => new SurfaceLink(create),
  startPumping,
  stopPumping,
};

export type Presenter = typeof thisCopy;

export interface SharedWindow extends PumpedWindow {
  surfaceFor(presenter: Presenter): number;
}

/** The window's `surface` in this copy's runtime, or 0 once the window is closed. */
export function surfaceOf(window: Window): number {
  const shared = window as Partial<SharedWindow>;
  if (shared?.surfaceFor !== undefined) return shared.surfaceFor(thisCopy);
  throw new RenderpipeError('RP_BAD_ARGUMENT', 'this is not a window. Give one from openWindow().');
}
