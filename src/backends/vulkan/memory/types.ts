import type { Output } from '../api/codecs.js';
import * as VK from '../api/generated/constants.js';
import type { VkPhysicalDeviceMemoryProperties } from '../api/generated/structs.js';

export type MemoryProperties = Output<typeof VkPhysicalDeviceMemoryProperties>;
export type Purpose = 'resource' | 'upload' | 'readback';

const LOCAL = VK.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
const VISIBLE = VK.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
const COHERENT = VK.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
const CACHED = VK.VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
/** Any other flag marks memory for a special use. */
const ORDINARY = LOCAL | VISIBLE | COHERENT | CACHED;

/** Memory that is both local and visible is scarce on discrete GPUs, and reading uncached memory is very slow. */
const preferences = {
  resource: { required: 0, wanted: LOCAL, unwanted: VISIBLE },
  upload: { required: VISIBLE | COHERENT, wanted: 0, unwanted: LOCAL },
  readback: { required: VISIBLE | COHERENT, wanted: CACHED, unwanted: LOCAL },
};

/** The memory types among `allowedBits` that can serve the purpose, best first. */
export function rankMemoryTypes(memory: MemoryProperties, allowedBits: number, purpose: Purpose): number[] {
  const { required, wanted, unwanted } = preferences[purpose];
  const flagsOf = (type: number) => memory.memoryTypes[type].propertyFlags;
  const score = (type: number) => (flagsOf(type) & wanted ? 2 : 0) - (flagsOf(type) & unwanted ? 1 : 0);
  return Array.from({ length: memory.memoryTypeCount }, (_, type) => type)
    .filter((type) => allowedBits & (1 << type))
    .filter((type) => (flagsOf(type) & required) === required && (flagsOf(type) & ~ORDINARY) === 0)
    .sort((a, b) => score(b) - score(a));
}
