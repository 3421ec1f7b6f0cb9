import { quote, RenderpipeError } from '../../base/errors.js';
import type { QueueFamily, QueuePlan } from './queue-plan.js';

/** In order of preference. */
const DEVICE_TYPES = ['discrete', 'integrated', 'virtual', 'other', 'software'] as const;

/** One Vulkan device, as `listDevices` describes it. */
export interface VulkanDeviceInfo {
  /** What the `rhi.device` setting takes. */
  readonly index: number;
  /** The driver's name for it. `rhi.device` also takes any part of this. */
  readonly name: string;
  /** With no `rhi.device`, a discrete GPU is chosen first, and software last. */
  readonly type: (typeof DEVICE_TYPES)[number];
  /** Whether it draws on the CPU. */
  readonly software: boolean;
  /** The Vulkan version that it supports, as 'major.minor.patch'. */
  readonly apiVersion: string;
  /** The driver's name and version. */
  readonly driver: string;
  /** Why it cannot be used, or null when it can. */
  readonly problem: string | null;
  /** The size of its largest local memory heap. */
  readonly memoryBytes: number;
  /** The queues that it offers. */
  readonly queueFamilies: readonly QueueFamily[];
  /** The queue that each kind of work would go to, or null when none can draw. */
  readonly queuePlan: QueuePlan | null;
}

/**
 * The device that a value of the `rhi.device` setting picks: an index, or part of a name in any case. Among
 * those that match, a discrete GPU comes first, then an integrated one, and software last.
 */
export function chooseDevice<Device extends VulkanDeviceInfo>(
  devices: readonly Device[],
  choice = '',
): Device {
  const matching = devices.filter(({ index, name }) =>
    /^\d+$/.test(choice) ? index === Number(choice) : name.toLowerCase().includes(choice.toLowerCase()),
  );
  const [best] = matching
    .filter(({ problem }) => problem === null)
    .sort((a, b) => DEVICE_TYPES.indexOf(a.type) - DEVICE_TYPES.indexOf(b.type));
  if (best) return best;
  const known = devices.map(
    ({ index, name, type, problem }) => `${index}: ${quote(name)} (${type}${problem ? `; ${problem}` : ''})`,
  );
  const wanted = choice === '' ? 'was found' : `matches ${quote(choice)}`;
  throw new RenderpipeError(
    'RP_NO_DEVICE',
    `no usable Vulkan device ${wanted}. The devices, by index and name, are ${known.join(', ')}.`,
  );
}
