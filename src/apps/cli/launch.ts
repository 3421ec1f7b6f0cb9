// Starts and closes the runtime that the flags ask for, for `render` and for `view` in a window.
import { existsSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { hasValidationLayer, preloadDrivers } from '../../backends/vulkan/index.js';
import type { Settings } from '../../index.js';
import { device, flush, quote, type Runtime, start } from '../../index.js';
import { createScene, type Scene } from '../../scene/index.js';
import { backendNamed, workerFor } from '../../studio/backends.js';
import { droppedTraceEvents } from '../../trace/index.js';
import { closeQuietly } from '../setup/close.js';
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

/**
 * Starts to load the drivers. Resolves to whether the runtime should start before the input is read, so that the device
 * compiles what it can meanwhile. That pays for one picture of files on Vulkan.
 */
export async function prepareToStart(paths: readonly string[], flags: RenderFlags): Promise<boolean> {
  if (flags.backend !== 'vulkan') return false;
  const preloaded = preloadDrivers();
  if (forOnePicture(flags)?.threads !== 'none' || paths.length === 0 || !paths.every(existsSync))
    return false;
  // Every picture needs this library. A failure is reported where it is used.
  await Promise.allSettled([preloaded, setImmediate().then(() => import('sharp'))]);
  return true;
}

/** Waits until the scene is on the device, so that bad input gives one message and no more. */
export async function printNotices(warnings: readonly string[]): Promise<void> {
  await flush();
  const { backend, name, type } = device.info;
  if (type === 'software' && backend !== 'null') {
    note(`${quote(name)} is a software device, so the CPU does the GPU's work.`);
  }
  for (const warning of warnings) warn(warning);
}

/**
 * Runs `work` with an empty scene on a new runtime. The runtime is closed whatever happens, and names any leaks itself. The
 * trace is written only after a run that succeeded.
 */
export async function withScene<Result>(
  flags: RuntimeFlags,
  work: (runtime: Runtime, scene: Scene) => Promise<Result>,
): Promise<{ result: Result; leaks: readonly string[] }> {
  const runtime = await start({
    backend: backendNamed(flags.backend),
    worker: workerFor(flags.backend),
    settings: await settingsFrom(flags),
  });
  let scene: Scene | undefined;
  try {
    scene = createScene();
    const result = await work(runtime, scene);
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
