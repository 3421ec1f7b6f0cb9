// Short ways to make what the tests draw with. Whatever a program makes here is released when it returns.
import { BufferUsage, device, ShaderStage, TextureUsage } from 'renderpipe';

export const ANY_STAGE = ShaderStage.VERTEX | ShaderStage.FRAGMENT | ShaderStage.COMPUTE;
const { RENDER_ATTACHMENT, COPY_SRC, COPY_DST, TEXTURE_BINDING } = TextureUsage;

/** A triangle that covers the target, at the depth of its instance number in tenths. */
export const COVER = `
  @vertex fn vertex(@builtin(vertex_index) i: u32, @builtin(instance_index) depth: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, f32(depth) / 10, 1);
  }`;

export const paint = (color) => `@fragment fn fragment() -> @location(0) vec4f { return vec4f(${color}); }`;

export class Kit {
  made = [];

  keep(resource) {
    this.made.push(resource);
    return resource;
  }

  release() {
    for (const resource of this.made.splice(0)) device.release(resource);
  }

  buffer(usage, data) {
    const contents = typeof data === 'number' ? { size: data } : { contents: data };
    return this.keep(
      device.createBuffer({ usage: usage | BufferUsage.COPY_SRC | BufferUsage.COPY_DST, ...contents }),
    );
  }

  texture(size, options) {
    const usage = RENDER_ATTACHMENT | COPY_SRC | COPY_DST | TEXTURE_BINDING;
    return this.keep(device.createTexture({ size, format: 'rgba8unorm', usage, ...options }));
  }

  /** Each entry has its layout, under `as`, beside its contents. */
  group(...entries) {
    const layouts = entries.map(({ as }, binding) => ({ binding, visibility: ANY_STAGE, ...as }));
    const layout = this.keep(device.createBindGroupLayout({ entries: layouts }));
    const contents = entries.map(({ as: _as, ...entry }, binding) => ({ binding, ...entry }));
    return { layout, group: this.keep(device.createBindGroup({ layout, entries: contents })) };
  }

  pipeline(wgsl, { groups = [], buffers, targets = [{ format: 'rgba8unorm' }], ...rest } = {}) {
    const module = this.keep(device.createShader({ label: 'test shader', wgsl }));
    return this.keep(
      device.createRenderPipeline({
        label: 'test pipeline',
        layout: groups.map(({ layout }) => layout),
        vertex: { module, entryPoint: 'vertex', buffers },
        fragment: targets.length > 0 ? { module, entryPoint: 'fragment', targets } : undefined,
        ...rest,
      }),
    );
  }

  /** Returns a function that records one dispatch into a list. */
  kernel(wgsl, { layout, group }) {
    const module = this.keep(device.createShader({ label: 'test shader', wgsl }));
    const compute = { module, entryPoint: 'main' };
    const pipeline = this.keep(
      device.createComputePipeline({ label: 'test pipeline', layout: [layout], compute }),
    );
    return (list, dispatch = (pass) => pass.dispatchWorkgroups(1)) => {
      const pass = list.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      dispatch(pass);
      pass.end();
    };
  }
}

export const storage = (buffer) => ({
  buffer,
  as: { visibility: ShaderStage.COMPUTE, buffer: { type: 'storage' } },
});

/** A pass that starts from transparent black. */
export function drawInto(rhi, texture, draw, depthStencilAttachment) {
  const pass = rhi.beginRenderPass({
    colorAttachments: [{ texture, clearValue: [0, 0, 0, 0] }],
    depthStencilAttachment,
  });
  draw(pass);
  pass.end();
}

export function withKit(program) {
  const kit = new Kit();
  try {
    return program(kit);
  } finally {
    kit.release();
  }
}
