// Starts and closes the runtime that the flags ask for, for `render` and for `view` in a window.
import { existsSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { hasValidationLayer, preloadDrivers } from '../../backends/vulkan/index.js';
import type { Settings } from '../../index.js';
import { device, flush, quote, type Runtime, start } from '../../index.js';
import { createScene, type Scene } from '../../scene/index.js';
import { backendNamed, workerFor } from '../../studio/backends.js';
import { warmUpPasses } from '../../studio/warm-up.js';
import { droppedTraceEvents } from '../../trace/index.js';
import { closeQuietly } from '../setup/close.js';
import type { BuiltScene, ScenePlan } from '../setup/scene-plan.js';
import { writeWhole } from './files.js';
import type { RenderFlags, RuntimeFlags } from './flags.js';
import { droppedWarning } from './inspect/report.js';
import { note, warn } from './terminal.js';

async function canValidateVulkan(): Promise<boolean> {
  if (await hasValidationLayer()) return true;
  warn(
    "RP_NO_VALIDATION_LAYER: Vulkan's validation layer is not installed, so --validate runs only renderpipe's own checks.",
  );
  return false;
}

/** A flag that is named for a setting wins over `--set`. */
export async function settingsFrom(flags: RuntimeFlags): Promise<Partial<Settings>> {
  const named: Partial<Settings> = {
    threads: flags.threads,
    pipeMode: flags.pipeMode,
    workers: flags.workers,
    'rhi.device': flags.device,
    'scene.skin': flags.skin,
    trace: flags.trace === undefined ? undefined : true,
    checks: flags.validate,
    'vulkan.validate': flags.validate && flags.backend === 'vulkan' && (await canValidateVulkan()),
  };
  return {
    ...flags.set,
    ...Object.fromEntries(Object.entries(named).filter(([, value]) => value !== undefined)),
  };
}

/**
 * The flags for drawing one frame, unless they are about how it is run. Further threads would have nothing to overlap,
 * and they, like the accelerator, take longer to start than they can save.
 */
export function forOnePicture<Flags extends RenderFlags>(flags: Flags): Flags | undefined {
  const { trace, json, compareModes, pipeMode, workers, set } = flags;
  const isAboutRunning = trace ?? json ?? compareModes ?? pipeMode ?? workers ?? set;
  if (flags.frames > 1 || isAboutRunning !== undefined) return undefined;
  return { ...flags, threads: flags.threads ?? 'none', set: { 'vulkan.accelerator': false } };
}

function printNotices(plan: ScenePlan): void {
  const { backend, name, type } = device.info;
  if (type === 'software' && backend !== 'null') {
    note(`${quote(name)} is a software device, so the CPU does the GPU's work.`);
  }
  for (const warning of plan.warnings) warn(warning);
}

/** Reads the input and plans the scene, once the runtime has started. */
type LatePlan = (runtime: Runtime, scene: Scene) => Promise<ScenePlan>;

/** Has `read` run at once, or for one picture of files on Vulkan, while the device compiles what it can without them. */
export async function planOrDefer(
  paths: readonly string[],
  flags: RenderFlags,
  read: () => Promise<ScenePlan>,
): Promise<ScenePlan | LatePlan> {
  if (flags.backend !== 'vulkan') return read();
  const preloaded = preloadDrivers();
  if (forOnePicture(flags)?.threads !== 'none' || paths.length === 0 || !paths.every(existsSync))
    return read();
  // Every picture needs this library. A failure is reported where it is used.
  await Promise.allSettled([preloaded, setImmediate().then(() => import('sharp'))]);
  return async (runtime, scene) => {
    await warmUpPasses(runtime, scene, flags);
    return read();
  };
}

/**
 * Builds the planned scene on a new runtime and runs `work`, after `prepare` has read the rest of the input. The runtime is
 * closed whatever happens, and names any leaks itself. The trace is written only after a run that succeeded.
 */
export async function withScene<Result>(
  planned: ScenePlan | LatePlan,
  flags: RuntimeFlags,
  work: (runtime: Runtime, built: BuiltScene) => Promise<Result>,
  prepare?: (built: BuiltScene, runtime: Runtime) => Promise<void>,
): Promise<{ result: Result; leaks: readonly string[] }> {
  const runtime = await start({
    backend: backendNamed(flags.backend),
    worker: workerFor(flags.backend),
    settings: await settingsFrom(flags),
  });
  let scene: Scene | undefined;
  try {
    scene = createScene();
    const plan = typeof planned === 'function' ? await planned(runtime, scene) : planned;
    const built = plan.build(scene);
    await prepare?.(built, runtime);
    await flush();
    // Not before the scene is built, so that bad input gives one message and no more.
    printNotices(plan);
    const result = await work(runtime, built);
    scene.dispose();
    await flush();
    const trace = flags.trace && runtime.trace();
    if (trace && droppedTraceEvents() > 0) warn(droppedWarning(droppedTraceEvents()));
    const { leaks } = await runtime.close();
    if (flags.trace && trace) writeWhole('--trace', flags.trace, trace);
    if (flags.validate && leaks.length > 0) process.exitCode = 1;
    return { result, leaks };
  } catch (error) {
    await closeQuietly(runtime, scene);
    throw error;
  }
}
