// The entry point "renderpipe/system": what this machine offers, as `renderpipe doctor` reports it. It is for Node, and
// needs no runtime. "renderpipe/vulkan" and "renderpipe/window" answer for their own needs.
import { NO_DAWN } from '../backends/webgpu/api-node.js';
import { readTopology, type Topology } from '../platform/topology.js';
import { defaultPoolSize } from '../runtime/plan.js';

/** The CPUs that this process may use. */
export interface CpuInfo extends Topology {
  /** The size of the pool when the setting `workers` is left to follow the CPU. */
  readonly defaultWorkers: number;
}

/**
 * Describes the CPUs that this process may use, within its affinity mask and its container's quota.
 *
 * @example
 * // Leave a core to the game's audio thread.
 * const workers = describeCpu().defaultWorkers - 1;
 * const runtime = await start({ worker, settings: { workers } });
 */
export function describeCpu(): CpuInfo {
  return { ...readTopology(), defaultWorkers: defaultPoolSize() };
}

/**
 * What to install before the WebGPU back end can run in Node, or null when Dawn is installed. It only looks for the
 * package, because loading Dawn takes long and prints warnings.
 */
export function dawnProblem(): string | null {
  try {
    import.meta.resolve('webgpu');
    return null;
  } catch {
    return NO_DAWN;
  }
}
