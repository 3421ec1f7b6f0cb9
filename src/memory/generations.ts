// Handles and events are plain numbers, which a program can keep past the end of their runtime. Each runtime starts
// counting generations somewhere else, so that such a number is stale in the next one and names nothing there.
import { context } from '../base/context.js';
import { i32, regions } from './views.js';

/** A prime. Below it, a handle is still a small integer in every engine. */
const STARTS = 509;
/** About the golden section, which keeps the starts of runtimes that follow each other far apart. */
const STRIDE = 315;

/** For the runtime that this thread is about to start. */
export const nextFirstGeneration = (): number => (context.runtimeSerial * STRIDE) % STARTS;

/** Where the running runtime started counting, from 0 up. */
export const firstGeneration = (): number => i32[regions.firstGeneration];
