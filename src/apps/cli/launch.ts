import { existsSync } from 'node:fs';
import { nullBackend } from '../../backends/null/index.js';
import { vulkan } from '../../backends/vulkan/index.js';
import { webgpu } from '../../backends/webgpu/index.js';
import { quote } from '../../base/errors.js';
import type { Settings } from '../../index.js';
import { device, flush, type Runtime, start, Worker } from '../../index.js';
import { createScene, type Scene } from '../../scene/index.js';
import { droppedEvents } from '../../trace/buffer.js';
import type { Cast, Stage } from '../setup/setup.js';
import { writeWhole } from './files.js';
import type { RuntimeFlags, SceneFlags } from './flags.js';
import { droppedWarning } from './inspect/report.js';
import { note, warn } from './terminal.js';

async function canValidateVulkan(): Promise<boolean> {
  const { hasValidationLayer } = await import('../../backends/vulkan/instance.js');
  if (hasValidationLayer()) return true;
  warn("Vulkan's validation layer is not installed, so --validate runs only renderpipe's own checks.");
  return false;
}

/** Dawn refuses Mesa's software driver, so on Linux it is also offered the one that Chromium brings. A GPU still wins. */
function offerSwiftShader(): void {
  const manifest = '/usr/lib/chromium/vk_swiftshader_icd.json';
  if (existsSync(manifest)) process.env.VK_ADD_DRIVER_FILES ??= manifest;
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

function printNotices(cast: Cast): void {
  const { backend, name, type } = device.info;
  if (type === 'software' && backend !== 'null') {
    note(`${quote(name)} is a software device, so the CPU does the GPU's work.`);
  }
  for (const warning of cast.warnings) warn(warning);
}

/**
 * Builds the cast's scene on a new runtime and runs `work`. The runtime is closed whatever happens, and
 * names any leaks itself. The trace is written only after a run that succeeded.
 */
export async function withStage<Result>(
  cast: Cast,
  flags: RuntimeFlags & SceneFlags,
  work: (runtime: Runtime, stage: Stage) => Promise<Result>,
): Promise<{ result: Result; leaks: readonly string[] }> {
  if (flags.backend === 'webgpu') offerSwiftShader();
  const runtime = await start({
    backend: { vulkan, webgpu, null: nullBackend }[flags.backend](),
    worker: () => new Worker(new URL(`./workers/${flags.backend}.js`, import.meta.url), { type: 'module' }),
    settings: await settingsFrom(flags),
  });
  let scene: Scene | undefined;
  try {
    scene = createScene({ ...flags.size, samples: flags.samples, view: flags.view });
    const stage = cast.stage(scene);
    await flush();
    // Only now, so that bad input gives one message and no more.
    printNotices(cast);
    const result = await work(runtime, stage);
    scene.dispose();
    await flush();
    const trace = flags.trace && runtime.trace();
    if (trace && droppedEvents() > 0) warn(droppedWarning(droppedEvents()));
    const { leaks } = await runtime.close();
    if (flags.trace && trace) writeWhole('--trace', flags.trace, trace);
    if (flags.validate && leaks.length > 0) process.exitCode = 1;
    return { result, leaks };
  } catch (error) {
    // The first error is the cause; what tidying up then finds follows from it.
    const tidy = async () => scene?.dispose();
    await tidy()
      .finally(() => runtime.close())
      .catch(() => {});
    throw error;
  }
}
