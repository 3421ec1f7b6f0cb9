// Wraps the API's methods once, so that a case is plain WebGPU and still learns which call was refused.
const COMMON = 'pushDebugGroup popDebugGroup insertDebugMarker';
const DRAWING = `${COMMON} setPipeline setBindGroup setVertexBuffer setIndexBuffer draw drawIndexed drawIndirect drawIndexedIndirect`;
const METHODS = {
  GPUAdapter: 'requestDevice',
  GPUDevice: `createBuffer createTexture createSampler createBindGroupLayout createPipelineLayout createBindGroup
    createShaderModule createComputePipeline createRenderPipeline createComputePipelineAsync
    createRenderPipelineAsync createCommandEncoder createRenderBundleEncoder createQuerySet`,
  GPUQueue: 'submit writeBuffer writeTexture',
  GPUBuffer: 'mapAsync getMappedRange unmap destroy',
  GPUTexture: 'createView destroy',
  GPUQuerySet: 'destroy',
  GPUComputePipeline: 'getBindGroupLayout',
  GPURenderPipeline: 'getBindGroupLayout',
  GPUCommandEncoder: `${COMMON} beginRenderPass beginComputePass copyBufferToBuffer copyBufferToTexture
    copyTextureToBuffer copyTextureToTexture clearBuffer resolveQuerySet finish`,
  GPUComputePassEncoder: `${COMMON} setPipeline setBindGroup dispatchWorkgroups dispatchWorkgroupsIndirect end`,
  GPURenderPassEncoder: `${DRAWING} setViewport setScissorRect setBlendConstant setStencilReference
    beginOcclusionQuery endOcclusionQuery executeBundles end`,
  GPURenderBundleEncoder: `${DRAWING} finish`,
};

/** Sends each call to `around(name, call)`, except those that an implementation makes to itself. */
export function watchCalls(globals, around) {
  let isInside = false;
  for (const [type, names] of Object.entries(METHODS)) {
    const { prototype } = globals[type];
    for (const name of names.split(/\s+/)) {
      const method = prototype[name];
      // A bundle that is refused must not pass for a command buffer that is.
      const shown = type === 'GPURenderBundleEncoder' && name === 'finish' ? 'bundle.finish' : name;
      prototype[name] = function (...args) {
        if (isInside) return method.apply(this, args);
        isInside = true;
        try {
          return around(shown, () => method.apply(this, args));
        } finally {
          isInside = false;
        }
      };
    }
  }
}
