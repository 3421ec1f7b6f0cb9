import { load } from 'koffi';
import { platform } from '#platform';

const PERIOD_MS = 1;

/**
 * Windows ends a timed sleep only at a tick of its clock, every 15.6 ms, which is a whole frame to a thread that polls
 * the GPU. This asks for a tick every millisecond, and returns a function that withdraws the request.
 */
export function requestFineTimers(): (() => void) | undefined {
  if (!platform.sleepsWholeMs) return undefined;
  try {
    const winmm = load('winmm.dll');
    const end = winmm.func('unsigned int timeEndPeriod(unsigned int period)');
    winmm.func('unsigned int timeBeginPeriod(unsigned int period)')(PERIOD_MS);
    return () => end(PERIOD_MS);
  } catch {
    // Nano Server has no such library. Frames are then only slower.
    return undefined;
  }
}
