// All that the render thread does for a device: it puts submits, readbacks and presents in order.
import { type BufferHandle, defineCommand, device, type ResourceHandle, t, waitSync } from '../../core.js';

/**
 * WebGPU drops a whole submit that uses an invalid object. The `suspects` were not built yet when it was made, so that
 * is decided here.
 */
export const submit = defineCommand({
  name: 'GpuSubmit',
  args: { lists: t.array(t.rhiList), suspects: t.array(t.i32), built: t.optional(t.event) },
  needs: 'immediate',
  run({ lists, suspects, built }, immediate) {
    if (built !== undefined) waitSync(built);
    if (!suspects.some((handle) => device.hasFailed(handle as ResourceHandle))) immediate.submit(lists);
    else for (const list of lists) device.discardList(list);
  },
});

/** It takes over a reference to each. */
export const evict = defineCommand({
  name: 'GpuEvict',
  args: { resources: t.array(t.i32) },
  needs: 'immediate',
  run({ resources }, immediate) {
    for (const resource of resources as BufferHandle[]) {
      immediate.evict(resource);
      device.release(resource);
    }
  },
});

export const readBuffer = defineCommand({
  name: 'GpuReadBuffer',
  args: { buffer: t.buffer, offset: t.u32, size: t.u32 },
  needs: 'immediate',
  returns: t.uint8Array,
  run: ({ buffer, offset, size }, immediate) => immediate.readBuffer(buffer, offset, size),
});

export const readTexture = defineCommand({
  name: 'GpuReadTexture',
  args: { texture: t.texture },
  needs: 'immediate',
  returns: t.uint8Array,
  run: ({ texture }, immediate) => immediate.readTexture(texture),
});

export const present = defineCommand({
  name: 'GpuPresent',
  args: { texture: t.texture, surface: t.f64 },
  needs: 'immediate',
  run: ({ texture, surface }, immediate) => immediate.present(texture, surface),
});
