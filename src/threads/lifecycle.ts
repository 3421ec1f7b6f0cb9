// How the threads start and end together. Each word is written atomically, and its writer then rings whoever
// may be waiting for it.
import { GAME_THREAD } from '../base/context.js';
import { type Address, f64, i32, layout, regions } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { presentThreads, ring, ringAll } from './table.js';

const Lifecycle = layout('shutDown', 'shutDownHigh', 'phase', 'rhiState', 'ready');

export const Phase = {
  starting: 0,
  /** The RHI's shared state exists. */
  rhiCreated: 1,
  deviceOpen: 2,
  /** All work has ended, and the render thread is to shut the RHI down. */
  shuttingDown: 3,
  ended: 4,
} as const;

export function phase(): number {
  return atomics.load(i32, regions.lifecycle + Lifecycle.phase);
}

export function enterPhase(next: number): void {
  atomics.store(i32, regions.lifecycle + Lifecycle.phase, next);
  ringAll(presentThreads());
}

export function shareRhiState(address: Address): void {
  i32[regions.lifecycle + Lifecycle.rhiState] = address;
  enterPhase(Phase.rhiCreated);
}

export function rhiState(): Address {
  return i32[regions.lifecycle + Lifecycle.rhiState];
}

/** `done` is the event to trigger once the RHI has shut down. */
export function requestShutDown(done: number): void {
  f64[(regions.lifecycle + Lifecycle.shutDown) >> 1] = done;
  enterPhase(Phase.shuttingDown);
}

export function shutDownEvent(): number {
  return f64[(regions.lifecycle + Lifecycle.shutDown) >> 1];
}

export function markReady(thread: number): void {
  atomics.or(i32, regions.lifecycle + Lifecycle.ready, 1 << thread);
  ring(GAME_THREAD);
}

export function readyThreads(): number {
  return atomics.load(i32, regions.lifecycle + Lifecycle.ready);
}
