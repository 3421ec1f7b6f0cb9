// Has a catalogue drawn by a studio on this machine.
import type { Studio, StudioOptions } from '../../../studio/api.js';
import { createStudio } from '../../../studio/create-studio.js';
import type { RenderFlags } from '../flags.js';
import { inParallel } from './in-parallel.js';
import { doJob, failureOf, type Runner } from './job.js';
import type { ReadInfo } from './plan.js';

export function hasRuntimeFlags({ set, skin, threads, pipeMode, workers, validate }: RenderFlags): boolean {
  return (set ?? skin ?? threads ?? pipeMode ?? workers ?? validate) !== undefined;
}

async function settingsOf(flags: RenderFlags): Promise<StudioOptions['settings']> {
  if (!hasRuntimeFlags(flags)) return undefined;
  // That module loads Vulkan and the scene, which this process has no other use for.
  return (await import('../launch.js')).settingsFrom({ ...flags, device: undefined });
}

export interface LocalRunner extends Runner {
  /** The studio otherwise starts when it is first needed. */
  start(): void;
  readInfo: ReadInfo;
}

export function localRunner(flags: RenderFlags): LocalRunner {
  const stop = new AbortController();
  const { signal } = stop;
  let studio: Promise<Studio> | undefined;
  function open(): Promise<Studio> {
    const { backend, device, limit: limits } = flags;
    studio ??= settingsOf(flags).then((settings) =>
      createStudio({ backend, device, limits, settings, timeout: Infinity }),
    );
    return studio;
  }
  return {
    // Whoever needs the studio gets the error.
    start: () => void open().catch(() => {}),
    async readInfo(models, report) {
      const opened = await open();
      await inParallel(models, signal, ({ path, options }, index) =>
        opened.info(path, { ...options, signal }).then(
          (info) => report(index, info),
          (error) => signal.aborted || report(index, { error: failureOf(error) }),
        ),
      );
    },
    async run(jobs, report) {
      const opened = await open();
      await inParallel(jobs, signal, async (job, index) => {
        const outcome = await doJob(opened, job, signal).catch((error) => ({ error: failureOf(error) }));
        if (!signal.aborted) report(index, outcome);
      });
    },
    async close() {
      stop.abort();
      await (await studio?.catch(() => {}))?.close();
    },
  };
}
