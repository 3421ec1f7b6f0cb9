import { RenderpipeError } from '../../../base/errors.js';
import type { Address } from '../../../memory/views.js';
import { type CommandBuffer, describe, Queue } from '../../../rhi/driver/index.js';
import { reportError } from '../../../tasks/faults.js';
import * as VK from '../api/generated/constants.js';
import { filterFor } from '../formats.js';
import type { Gpu } from '../gpu.js';
import type { Queues } from '../queues.js';
import { SAME_OWNER } from '../recording/barriers.js';
import { retire } from '../recording/command-pools.js';
import type { VulkanEncoder } from '../recording/encoder.js';
import { cornersOf, layersOf } from '../recording/regions.js';
import { objectOf } from '../shared-words.js';
import type { AcquiredImage } from './swapchain.js';
import { Target } from './target.js';

const TRANSFER = VK.VK_PIPELINE_STAGE_TRANSFER_BIT;
const TARGET = VK.VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
const COLOR = VK.VK_IMAGE_ASPECT_COLOR_BIT;

/**
 * Shows textures in windows, on the executor. The picture is copied into the swapchain at the last moment, so frames
 * that are being recorded never refer to a swapchain, and one can be replaced at any time.
 */
export class Presenter {
  private readonly gpu: Gpu;
  private readonly queues: Queues;
  private readonly encoder: VulkanEncoder;
  private readonly targets = new Map<Address, Target>();
  private readonly copies: { buffer: CommandBuffer; signal: number }[] = [];

  constructor(gpu: Gpu, queues: Queues, encoder: VulkanEncoder) {
    this.gpu = gpu;
    this.queues = queues;
    this.encoder = encoder;
  }

  get windows(): Address[] {
    return [...this.targets.keys()];
  }

  present(texture: number, window: number, signal: number): void {
    const { queues } = this;
    const completed = queues.completed(Queue.graphics);
    this.releaseFinished(completed);
    let isSubmitted = false;
    try {
      const target = this.targetOf(window);
      target?.whilePumped(() => {
        const image = target.acquire(describe(texture, 'texture').format.endsWith('srgb'), completed, signal);
        if (!image) return;
        const buffer = this.recordCopy(texture, image, signal);
        queues.submit(Queue.graphics, [buffer], [], signal, { wait: image.acquired, signal: image.written });
        isSubmitted = true;
        this.copies.push({ buffer, signal });
        target.present(image);
      });
    } catch (error) {
      // A window that this device can never draw to costs its frames, not the runtime.
      if (!(error instanceof RenderpipeError && error.code === 'RP_NO_WINDOW')) throw error;
      reportError(error);
    }
    if (!isSubmitted) queues.submit(Queue.graphics, [], [], signal);
  }

  /** Retires the copies that the GPU has finished, and destroys the swapchains of windows that were closed. */
  releaseFinished(completed: number): void {
    while (this.copies.length > 0 && this.copies[0].signal <= completed) {
      retire(this.copies[0].buffer);
      this.copies.shift();
    }
    for (const [window, target] of this.targets) {
      if (!target.isClosed) continue;
      target.destroy();
      this.targets.delete(window);
    }
  }

  private targetOf(window: number): Target | null {
    const target =
      this.targets.get(window) ?? Target.claim(this.gpu, this.queues.handles[Queue.graphics], window);
    if (target) this.targets.set(window, target);
    return target;
  }

  private recordCopy(texture: number, { image, extent }: AcquiredImage, signal: number): CommandBuffer {
    const { vk } = this.gpu;
    const description = describe(texture, 'texture');
    // No frame has a negative number, so each copy gets a pool that is reset as soon as the copy is done.
    const commands = this.encoder.beginPrimary(Queue.graphics, -signal);
    const whole = {
      ...SAME_OWNER,
      image,
      subresourceRange: { aspectMask: COLOR, levelCount: 1, layerCount: 1 },
    };
    const toTarget = { ...whole, newLayout: TARGET, dstAccessMask: VK.VK_ACCESS_TRANSFER_WRITE_BIT };
    const toScreen = {
      ...whole,
      oldLayout: TARGET,
      newLayout: VK.VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
      srcAccessMask: VK.VK_ACCESS_TRANSFER_WRITE_BIT,
    };
    const blit = {
      srcSubresource: layersOf(texture, 0, 0, 1),
      srcOffsets: cornersOf(description),
      dstSubresource: { aspectMask: COLOR, layerCount: 1 },
      dstOffsets: cornersOf(extent),
    };
    vk.vkCmdPipelineBarrier(commands, TRANSFER, TRANSFER, 0, [], [], [toTarget]);
    vk.vkCmdBlitImage(
      commands,
      objectOf(texture),
      VK.VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
      image,
      TARGET,
      [blit],
      filterFor(description.format),
    );
    vk.vkCmdPipelineBarrier(
      commands,
      TRANSFER,
      VK.VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
      0,
      [],
      [],
      [toScreen],
    );
    return this.encoder.end();
  }
}
