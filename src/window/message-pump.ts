// Keeps windows answering their messages between the program's calls to `poll`. On Windows a swapchain call on another
// thread blocks until its message is answered (see VK_KHR_win32_surface), so a game thread that waited for a frame
// without pumping would wait for ever. Input that arrives meanwhile is kept for the next `poll`.
import { now } from '../platform/clock.js';
import { type MessagePump, messagePumps } from '../tasks/duties.js';
import { SurfaceLink } from './surface-link.js';

export interface PumpedWindow {
  readonly link: SurfaceLink | undefined;
  /** Handles the messages of every window. */
  pump(): void;
  /** The runtime that `link` belongs to is letting go of its memory. */
  leaveRuntime(): void;
}

/** Between swapchain calls, a long wait pumps only so that the desktop does not take the window for hung. */
const RESPONSIVE_MS = 50;
/** Longer than a swapchain call takes. One that is still going then is not waiting for a message. */
const EXIT_PATIENCE_MS = 2000;

const windows = new Set<PumpedWindow>();
const lastPump = { at: 0 };

function pumpWhileWaiting(): number {
  let delay = Number.POSITIVE_INFINITY;
  for (const window of windows) {
    if (window.link?.isInCall || now() - lastPump.at >= RESPONSIVE_MS) {
      window.pump();
      lastPump.at = now();
    }
    delay = Math.min(delay, RESPONSIVE_MS, window.link?.serve() ?? RESPONSIVE_MS);
  }
  return delay;
}

/** Node joins its threads before the process ends, and cannot stop one that is inside a native call. */
function finishCalls(): void {
  const deadline = now() + EXIT_PATIENCE_MS;
  for (const { link } of windows) link?.mark('exiting');
  for (const window of windows) while (window.link?.isInCall && now() < deadline) window.pump();
}

const messagePump: MessagePump = {
  pump: pumpWhileWaiting,
  leaveRuntime() {
    // The link may be to another copy's runtime: see presenters.ts.
    for (const window of windows) if (window.link instanceof SurfaceLink) window.leaveRuntime();
  },
};

export function startPumping(window: PumpedWindow): void {
  if (windows.size === 0) process.on('exit', finishCalls);
  windows.add(window);
  messagePumps.add(messagePump);
}

export function stopPumping(window: PumpedWindow): void {
  windows.delete(window);
  if (windows.size > 0) return;
  process.off('exit', finishCalls);
  messagePumps.delete(messagePump);
}
