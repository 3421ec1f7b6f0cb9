// The inner loop of translation. It makes the same Vulkan calls as recording/draw-encoder.ts, and as encoder.ts for a
// small upload, without crossing from JavaScript for each one (bench/draws.js). declarations.ts writes the opcodes,
// commands, constants and function types that come before this text, so it needs no header and links to nothing.
//
// A Translator belongs to one thread. The shared words that it reads were written before the stream was handed over.

typedef struct {
  Functions vk;
  // Where the Vulkan objects of resource 0 are, and the words from one resource to the next.
  uint64_t firstNative, nativeStride;
  // Of the latest pipeline. They last while TypeScript translates a command in the middle of a stream.
  uint64_t bindPoint;
  void *layout;
} Translator;

_Static_assert(sizeof(Translator) == TRANSLATOR_BYTES, "accelerator.ts fills a Translator of another size");

#define NATIVE(resource, field) ((void **)(natives + ((resource) & RESOURCE_INDEX_MASK) * stride + (field)))
#define OBJECT(resource) (*NATIVE(resource, Native_object))

// Runs its statements with `c` as the command. A length that is known here does not wait for the header to load.
#define COMMAND(name, ...)                    \
  case Op_##name: {                           \
    const Command_##name *c = (void *)next;   \
    next += sizeof *c / sizeof *next;         \
    __VA_ARGS__;                              \
    break;                                    \
  }

static void setPipeline(Translator *translator, void *commands, uint32_t bindPoint, void *object, void *layout) {
  translator->bindPoint = bindPoint;
  translator->layout = layout;
  translator->vk.vkCmdBindPipeline(commands, bindPoint, object);
}

// Translates from the address `at`. Returns 0 at the end of the stream, or the address of a command that is not ours.
uint32_t translate(Translator *translator, void *commands, uint32_t *words, uint32_t at) {
  const Functions *vk = &translator->vk;
  uint32_t *const natives = words + translator->firstNative;
  const uint64_t stride = translator->nativeStride;

  for (uint32_t *next = words + at;;) {
    switch (*next & ((1 << OP_BITS) - 1)) {
      COMMAND(setRenderPipeline,
        setPipeline(translator, commands, VK_PIPELINE_BIND_POINT_GRAPHICS, OBJECT(c->pipeline),
                    *NATIVE(c->pipeline, Native_layout)))
      COMMAND(setComputePipeline,
        setPipeline(translator, commands, VK_PIPELINE_BIND_POINT_COMPUTE, OBJECT(c->pipeline),
                    *NATIVE(c->pipeline, Native_layout)))
      COMMAND(setBindGroup,
        uint32_t *offsets = next;
        next = (uint32_t *)c + (c->header >> OP_BITS);
        vk->vkCmdBindDescriptorSets(commands, translator->bindPoint, translator->layout, c->index, 1,
                                    NATIVE(c->group, Native_object), next - offsets, offsets))
      COMMAND(setVertexBuffer,
        uint64_t offset = c->offset;
        vk->vkCmdBindVertexBuffers(commands, c->slot, 1, NATIVE(c->buffer, Native_object), &offset))
      COMMAND(setIndexBuffer,
        uint32_t type = c->bytesPerIndex == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32;
        vk->vkCmdBindIndexBuffer(commands, OBJECT(c->buffer), c->offset, type))
      COMMAND(setViewport,
        float upsideDown[] = {c->x, c->y + c->height, c->width, -c->height, c->minDepth, c->maxDepth};
        vk->vkCmdSetViewport(commands, 0, 1, upsideDown))
      COMMAND(setScissorRect,
        uint32_t rectangle[] = {c->x, c->y, c->width, c->height};
        vk->vkCmdSetScissor(commands, 0, 1, rectangle))
      COMMAND(setBlendConstant,
        float color[] = {c->red, c->green, c->blue, c->alpha};
        vk->vkCmdSetBlendConstants(commands, color))
      COMMAND(setStencilReference,
        vk->vkCmdSetStencilReference(commands, VK_STENCIL_FACE_FRONT_AND_BACK, c->reference))
      COMMAND(draw,
        vk->vkCmdDraw(commands, c->vertexCount, c->instanceCount, c->firstVertex, c->firstInstance))
      COMMAND(drawIndexed,
        vk->vkCmdDrawIndexed(commands, c->indexCount, c->instanceCount, c->firstIndex, c->baseVertex,
                             c->firstInstance))
      COMMAND(drawIndirect,
        vk->vkCmdDrawIndirect(commands, OBJECT(c->buffer), c->offset, 1, 0))
      COMMAND(drawIndexedIndirect,
        vk->vkCmdDrawIndexedIndirect(commands, OBJECT(c->buffer), c->offset, 1, 0))
      COMMAND(dispatch,
        vk->vkCmdDispatch(commands, c->x, c->y, c->z))
      COMMAND(dispatchIndirect,
        vk->vkCmdDispatchIndirect(commands, OBJECT(c->buffer), c->offset))
      COMMAND(writeBuffer,
        if (c->size == 0 || c->size > MAX_INLINE_BYTES) return (uint32_t *)c - words;
        vk->vkCmdUpdateBuffer(commands, OBJECT(c->buffer), c->offset, c->size, words + c->data))
      case Op_jump:
        next = words + next[1];
        break;
      case Op_end:
        return 0;
      default:
        return next - words;
    }
  }
}
