import { fence, flush, start, Worker } from 'renderpipe';
import { expect, onTestFinished, vi } from 'vitest';
import { controlledBackend as backend } from './controlled-backend.js';

export { backend };

/** Every way to lay the RHI's duties over threads. */
export const threadings = [
  { threads: 'full', workers: 2 },
  { threads: 'full', workers: 0, 'rhi.auxThread': false },
  { threads: 'render', workers: 2 },
  { threads: 'none', workers: 0 },
  { threads: 'none', workers: 2 },
  { bypass: true, workers: 1 },
];

/** Starts a runtime on the controlled back end. `options` are further options of `start`. */
export function startNull(settings, options) {
  return start({
    backend,
    worker: () => new Worker(new URL('../worker.js', import.meta.url), { type: 'module' }),
    settings: { workers: 2, ...settings },
    ...options,
  });
}

/** Most tests leave their resources to the runtime, and some break it on purpose. */
export async function closeQuietly(runtime) {
  const warnings = ['warn', 'error'].map((level) => vi.spyOn(console, level).mockImplementation(() => {}));
  await runtime.close().catch(() => {});
  for (const warning of warnings) warning.mockRestore();
}

/** A runtime for one test. */
export async function useNull(settings, options) {
  const runtime = await startNull(settings, options);
  onTestFinished(() => {
    // A test that failed may have left something paused.
    if (backend.isAttached())
      for (const pause of [backend.pauseGpu, backend.pauseContents, backend.pauseTranslation]) pause(false);
    return closeQuietly(runtime);
  });
  return runtime;
}

/** The lines that match, of what was logged up to a flush. */
export async function logged(pattern = /./) {
  await flush();
  return backend.takeLog().filter((line) => pattern.test(line));
}

export const gpuDone = () => fence({ depth: 'gpu' }).wait();

export const until = (condition) => expect.poll(condition, { timeout: 20_000, interval: 2 }).toBe(true);

/** The threads on which a trace has each span of the RHI. */
export function threadsOfSpans(runtime) {
  const trace = JSON.parse(runtime.trace());
  const events = trace.traceEvents ?? trace;
  const names = new Map(
    events.filter(({ name }) => name === 'thread_name').map(({ tid, args }) => [tid, args.name]),
  );
  const threads = {};
  for (const { cat, name, tid } of events)
    if (cat === 'rhi') threads[name] = [...(threads[name] ?? []), names.get(tid)];
  return threads;
}

export function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  return null;
}
