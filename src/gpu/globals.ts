// What a browser has as globals: WebGPU's own classes and flags, and what else engines expect beside them.
import { GPU, GPUAdapter } from './adapter.js';
import { cancelAnimationFrame, requestAnimationFrame } from './canvas/animation-frames.js';
import { GPUCanvasContext } from './canvas/context.js';
import { createImageBitmap, ImageBitmap, ImageData } from './canvas/images.js';
import { GPUDevice } from './device.js';
import { GPURenderBundle, GPURenderBundleEncoder } from './encoders/bundle.js';
import { GPUCommandBuffer, GPUCommandEncoder } from './encoders/command-encoder.js';
import { GPUComputePassEncoder } from './encoders/compute-pass.js';
import { GPURenderPassEncoder } from './encoders/render-pass.js';
import {
  GPUDeviceLostInfo,
  GPUError,
  GPUInternalError,
  GPUOutOfMemoryError,
  GPUPipelineError,
  GPUUncapturedErrorEvent,
  GPUValidationError,
} from './errors.js';
import { GPUBufferUsage, GPUColorWrite, GPUMapMode, GPUShaderStage, GPUTextureUsage } from './idl/enums.js';
import { exposeInterface } from './idl/interfaces.js';
import { GPUAdapterInfo } from './info.js';
import { GPUSupportedFeatures, GPUSupportedLimits, WGSLLanguageFeatures } from './limits.js';
import { GPUQueue } from './queue.js';
import { GPUBindGroup } from './resources/bind-group.js';
import { GPUBuffer } from './resources/buffer.js';
import { GPUBindGroupLayout, GPUPipelineLayout } from './resources/layouts.js';
import { GPUComputePipeline, GPURenderPipeline } from './resources/pipelines.js';
import { GPUQuerySet } from './resources/query-set.js';
import { GPUSampler } from './resources/sampler.js';
import { GPUCompilationInfo, GPUCompilationMessage, GPUShaderModule } from './resources/shader-module.js';
import { GPUTexture, GPUTextureView } from './resources/texture.js';

/** Nothing makes one, but programs test for it with `instanceof`. */
class GPUExternalTexture {}

/** three.js's loaders make one for each chunk that they fetch. */
class ProgressEvent extends Event {
  readonly lengthComputable: boolean;
  readonly loaded: number;
  readonly total: number;

  constructor(type: string, init: ProgressEventInit = {}) {
    super(type, init);
    this.lengthComputable = init.lengthComputable ?? false;
    this.loaded = init.loaded ?? 0;
    this.total = init.total ?? 0;
  }
}

export const webGpuGlobals = {
  GPU,
  GPUAdapter,
  GPUAdapterInfo,
  GPUBindGroup,
  GPUBindGroupLayout,
  GPUBuffer,
  GPUBufferUsage,
  GPUCanvasContext,
  GPUColorWrite,
  GPUCommandBuffer,
  GPUCommandEncoder,
  GPUCompilationInfo,
  GPUCompilationMessage,
  GPUComputePassEncoder,
  GPUComputePipeline,
  GPUDevice,
  GPUDeviceLostInfo,
  GPUError,
  GPUExternalTexture,
  GPUInternalError,
  GPUMapMode,
  GPUOutOfMemoryError,
  GPUPipelineError,
  GPUPipelineLayout,
  GPUQuerySet,
  GPUQueue,
  GPURenderBundle,
  GPURenderBundleEncoder,
  GPURenderPassEncoder,
  GPURenderPipeline,
  GPUSampler,
  GPUShaderModule,
  GPUShaderStage,
  GPUSupportedFeatures,
  GPUSupportedLimits,
  GPUTexture,
  GPUTextureUsage,
  GPUTextureView,
  GPUUncapturedErrorEvent,
  GPUValidationError,
  WGSLLanguageFeatures,
};

for (const type of Object.values(webGpuGlobals)) if (typeof type === 'function') exposeInterface(type);

/** Not `window` or `document`: with those, engines expect all of the DOM. */
export const browserGlobals = {
  self: globalThis,
  // As Node has it from version 21 on. Libraries that find a navigator read these unchecked.
  navigator: {
    userAgent: `Node.js/${Number.parseInt(process.versions.node, 10)}`,
    platform: process.platform,
  },
  requestAnimationFrame,
  cancelAnimationFrame,
  createImageBitmap,
  ImageBitmap,
  ImageData,
  ProgressEvent,
};
