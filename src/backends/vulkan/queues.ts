import type { CommandBuffer, Queue } from '../../rhi/driver/index.js';
import * as VK from './api/generated/constants.js';
import { VkSemaphoreTypeCreateInfo, VkTimelineSemaphoreSubmitInfo } from './api/generated/structs.js';
import { NULL, type Pointer } from './api/scratch.js';
import type { Gpu } from './gpu.js';
import { handleOf, markSubmitted } from './recording/command-pools.js';

/** For a submit that writes a swapchain image, since swapchains cannot use timeline semaphores. */
export interface BinarySemaphores {
  readonly wait: Pointer;
  readonly signal: Pointer;
}

/** The device's queues, each with a timeline semaphore. Only the executor uses them. */
export class Queues {
  private readonly gpu: Gpu;
  private readonly timelines: Pointer[];
  /** For each `Queue`. */
  readonly handles: Pointer[];

  constructor(gpu: Gpu) {
    const { vk, device, properties } = gpu;
    const pNext = VkSemaphoreTypeCreateInfo.link({ semaphoreType: VK.VK_SEMAPHORE_TYPE_TIMELINE });
    this.gpu = gpu;
    this.handles = properties.queueLocations.map(({ family, index }) =>
      vk.vkGetDeviceQueue(device, family, index),
    );
    this.timelines = properties.queueLocations.map(
      () => gpu.own('semaphore', vk.vkCreateSemaphore(device, { pNext })).handle,
    );
  }

  submit(
    queue: Queue,
    primaries: readonly CommandBuffer[],
    waits: readonly number[],
    signal: number,
    binary?: BinarySemaphores,
  ): void {
    const awaited = this.timelines
      .map((semaphore, other) => ({ semaphore, value: waits[other] }))
      .filter(({ value }) => value > 0);
    const signalled = [{ semaphore: this.timelines[queue], value: signal }];
    if (binary) {
      awaited.push({ semaphore: binary.wait, value: 0 });
      signalled.push({ semaphore: binary.signal, value: 0 });
    }
    for (const primary of primaries) markSubmitted(primary);
    const info = {
      pNext: VkTimelineSemaphoreSubmitInfo.link({
        pWaitSemaphoreValues: awaited.map(({ value }) => value),
        pSignalSemaphoreValues: signalled.map(({ value }) => value),
      }),
      pWaitSemaphores: awaited.map(({ semaphore }) => semaphore),
      pWaitDstStageMask: awaited.map(() => VK.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT),
      pCommandBuffers: primaries.map(handleOf),
      pSignalSemaphores: signalled.map(({ semaphore }) => semaphore),
    };
    this.gpu.vk.vkQueueSubmit(this.handles[queue], [info], NULL);
  }

  completed(queue: Queue): number {
    return this.gpu.vk.vkGetSemaphoreCounterValue(this.gpu.device, this.timelines[queue]);
  }
}
