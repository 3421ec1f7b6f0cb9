// Runs loop.c on the runtime's own device, pipeline and buffers, into a texture and command pools that are its alone.
// The few calls around the loop are made from here, and timed with it.
import { enqueue, fence } from 'renderpipe';
import { pack } from '../../../dist/backends/vulkan/api/codecs.js';
import * as VK from '../../../dist/backends/vulkan/api/generated/constants.js';
import { VkCommandBufferBeginInfo } from '../../../dist/backends/vulkan/api/generated/structs.js';
import { NULL, scratch } from '../../../dist/backends/vulkan/api/scratch.js';
import { Allocator } from '../../../dist/backends/vulkan/memory/allocator.js';
import { StagingRing } from '../../../dist/backends/vulkan/memory/staging.js';
import {
  CommandPools,
  handleOf,
  markSubmitted,
  retire,
} from '../../../dist/backends/vulkan/recording/command-pools.js';
import { VulkanEncoder } from '../../../dist/backends/vulkan/recording/encoder.js';
import { inheritanceInfo } from '../../../dist/backends/vulkan/recording/render-passes.js';
import { loadHandle, Native, objectOf } from '../../../dist/backends/vulkan/shared-words.js';
import { allocate } from '../../../dist/memory/heap.js';
import { u8 } from '../../../dist/memory/views.js';
import { rhiContext } from '../../../dist/rhi/context.js';
import { Access, nativeOf, Queue } from '../../../dist/rhi/driver/index.js';
import { compile } from '../compile.js';
import { getResources } from './commands.js';
import { timed } from './timing.js';
import { checkDrawn, FORMAT, PIXELS, SIDE, STRIDE } from './workload.js';

const FUNCTIONS = [
  'vkResetCommandPool',
  'vkBeginCommandBuffer',
  'vkEndCommandBuffer',
  'vkCmdBindPipeline',
  'vkCmdSetViewport',
  'vkCmdSetScissor',
  'vkCmdSetBlendConstants',
  'vkCmdSetStencilReference',
  'vkCmdBindIndexBuffer',
  'vkCmdBindDescriptorSets',
  'vkCmdDrawIndexed',
];
const PICTURE_BYTES = PIXELS * 2;

const flags = ['-O2', '-pthread', `-DSIDE=${SIDE}`, `-DSTRIDE=${STRIDE}`];
const library = compile('cc', new URL('./loop.c', import.meta.url), flags);
const drawRange = library.func('void drawRange(void *scene, void *commands, uint32_t begin, uint32_t end)');
const recordOnTwoThreads = library.func('void recordOnTwoThreads(void *scene, void *info, uint32_t count)');

function passInto(texture) {
  const color = { texture, format: FORMAT, mipLevel: 0, layer: 0, loadOp: 'clear', storeOp: 'store' };
  const colors = [{ ...color, clearValue: [0, 0, 0, 0], resolve: null }];
  const unused = { depthStencil: null, occlusionQuerySet: 0, occlusionQueries: [] };
  return { label: '', width: SIDE, height: SIDE, sampleCount: 1, colors, ...unused };
}

/** Returns `timeFrame(count, threads)`. The runtime must have `threads: 'none'`, so that this thread owns the queue. */
export async function prepareCLoop() {
  const { peerTexture, pipeline, group, indices } = await enqueue(getResources, {});
  await fence({ depth: 'gpu' }).wait();
  const { gpu, queues } = rhiContext().driver;
  const { vk, device } = gpu;
  const queue = queues.handles[Queue.graphics];
  const encoder = new VulkanEncoder(
    gpu,
    new CommandPools(gpu, new StagingRing(gpu, new Allocator(gpu))),
    null,
  );
  const pass = passInto(peerTexture);
  const picture = allocate(PICTURE_BYTES);

  const poolInfo = {
    flags: VK.VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
    queueFamilyIndex: gpu.properties.queueLocations[Queue.graphics].family,
  };
  const pools = [0, 1].map(() => gpu.own('commandPool', vk.vkCreateCommandPool(device, poolInfo)).handle);
  const level = VK.VK_COMMAND_BUFFER_LEVEL_SECONDARY;
  const secondaries = BigUint64Array.from(pools, (commandPool) =>
    vk.vkAllocateCommandBuffers(device, { commandPool, level, commandBufferCount: 1 }),
  );
  const beginInfo = {
    flags:
      VK.VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT | VK.VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
    pInheritanceInfo: inheritanceInfo(pass, gpu.properties),
  };
  const scene = BigUint64Array.of(
    ...FUNCTIONS.map((name) => gpu.api.vkGetDeviceProcAddr(device, name)),
    device,
    objectOf(pipeline),
    loadHandle(nativeOf(pipeline) + Native.layout),
    objectOf(group),
    objectOf(indices),
    ...pools,
    ...secondaries,
  );

  const whole = { baseMipLevel: 0, mipLevelCount: 1, baseArrayLayer: 0, arrayLayerCount: 1 };
  const unretired = [];
  function submit(before, after, record) {
    const commands = encoder.beginPrimary(Queue.graphics, 0);
    encoder.barriers([{ resource: peerTexture, isTexture: true, before, after, ...whole }]);
    record(commands);
    const buffer = encoder.end();
    markSubmitted(buffer);
    vk.vkQueueSubmit(queue, [{ pCommandBuffers: [handleOf(buffer)] }], NULL);
    unretired.push(buffer);
  }

  function draw(commands, count, threads) {
    encoder.beginRenderPass(pass, threads === 2);
    if (threads === 2) {
      recordOnTwoThreads(scene, pack(VkCommandBufferBeginInfo, [beginInfo]), count);
      scratch.release();
      vk.vkCmdExecuteCommands(commands, secondaries.length, secondaries);
    } else drawRange(scene, commands, 0, count);
    encoder.endRenderPass();
  }

  return (count, threads = 1) => {
    const times = timed(() =>
      submit(Access.none, Access.colorAttachment, (commands) => draw(commands, count, threads)),
    );
    submit(Access.colorAttachment, Access.copySource, () =>
      encoder.readTexture(peerTexture, 0, 0, 0, 0, SIDE, SIDE, 1, 0, picture),
    );
    vk.vkQueueWaitIdle(queue);
    for (const buffer of unretired.splice(0)) retire(buffer);
    checkDrawn(u8.subarray(picture * 4, picture * 4 + PICTURE_BYTES), count);
    return times;
  };
}
