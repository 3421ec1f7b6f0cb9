import { nullBackend } from '../backends/null/index.js';
import { vulkan } from '../backends/vulkan/index.js';
import { quote } from '../base/errors.js';
import type { Settings } from '../base/settings/table.js';
import { device, flush, type Runtime, start, Worker } from '../runtime/index.js';
import type { RuntimeFlags } from './flags.js';
import type { Cast, Stage } from './stage.js';

function warn(message: string): void {
  console.error(`warning: ${message}`);
}

async function canValidateVulkan(): Promise<boolean> {
  const { hasValidationLayer } = await import('../backends/vulkan/instance.js');
  if (hasValidationLayer()) return true;
  warn("Vulkan's validation layer is not installed, so --validate runs only renderpipe's own checks.");
  return false;
}

/** A flag that is named for a setting wins over `--set`. */
async function settingsFrom(flags: RuntimeFlags): Promise<Partial<Settings>> {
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

/** Runs `work` on a runtime, which is closed whatever happens. */
export async function withRuntime<Result>(
  flags: RuntimeFlags,
  work: (runtime: Runtime) => Promise<Result>,
): Promise<{ result: Result; leaks: readonly string[] }> {
  const runtime = await start({
    backend: flags.backend === 'null' ? nullBackend() : vulkan(),
    worker: () => new Worker(new URL(`./workers/${flags.backend}.js`, import.meta.url), { type: 'module' }),
    settings: await settingsFrom(flags),
  });
  let result: Result;
  try {
    result = await work(runtime);
  } catch (error) {
    // The first error is the cause; what closing then finds follows from it.
    await runtime.close().catch(() => {});
    throw error;
  }
  const { leaks } = await runtime.close();
  if (leaks.length > 0)
    warn(`${leaks.length} resources were still live at exit: ${leaks.slice(0, 20).join(', ')}`);
  return { result, leaks };
}

/** Builds the scene. Notices wait until that has worked, so that bad input gives one message and no more. */
export async function openStage(cast: Cast): Promise<Stage> {
  const stage = cast.stage();
  await flush();
  const { backend, name, type } = device.info;
  if (type === 'software' && backend !== 'null') {
    console.error(`note: ${quote(name)} is a software device, so the CPU does the GPU's work.`);
  }
  for (const warning of cast.warnings) warn(warning);
  return stage;
}
