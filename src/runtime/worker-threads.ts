// The game thread's hold on the other threads. "#worker-threads" in package.json picks node-crew.ts or browser-crew.ts.
import { platform } from '#platform';
import { GAME_THREAD } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { threadsIn } from '../threads/table.js';
import type { Seat } from './attach.js';

/** After a failure, how long threads get to end by themselves. Stopping one inside a native call is a last resort. */
export const GRACE_MS = 1000;

export interface Crew {
  /** Resolves when the threads have ended. They must have been told to. */
  ended(): Promise<void>;
}

/** One seat for each thread, the game thread's first. */
export function makeSeats(shared: Omit<Seat, 'thread' | 'ports'>): Seat[] {
  const { render, executor, present, isShared } = shared.plan;
  const links = isShared || render === GAME_THREAD ? [] : platform.createChannel();
  const [toRender, fromGame] = render === GAME_THREAD ? [] : platform.createChannel();
  const [toRhi, fromRender] = executor === render ? [] : platform.createChannel();
  return threadsIn(present).map((thread) => {
    const ports: Seat['ports'] = {
      ...(links.length > 0 && { link: links[thread] }),
      ...(toRender && thread === GAME_THREAD && { toRender }),
      ...(fromGame && thread === render && { fromGame }),
      ...(toRhi && thread === render && { toRhi }),
      ...(fromRender && thread === executor && { fromRender }),
    };
    return { ...shared, thread, ports };
  });
}

export function noEntry(): RenderpipeError {
  return new RenderpipeError(
    'RP_BAD_ARGUMENT',
    'start() needs the entry of its threads. Import Worker from "renderpipe", and pass ' +
      "worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }).",
  );
}

/** Our own errors, such as a missing driver, already say all that there is to say. */
export function asFatal(error: unknown, thread: string): RenderpipeError {
  if (error instanceof RenderpipeError) return error;
  const cause = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return new RenderpipeError(
    'RP_THREAD_FAILED',
    `thread ${quote(thread)} failed, so the runtime has stopped: ${cause}`,
  );
}
