// WebGPU has no blit, so mips and presenting draw one triangle that samples the source.
const SHADER = /* wgsl */ `
  @group(0) @binding(0) var source: texture_2d<f32>;
  @group(0) @binding(0) var volume: texture_3d<f32>;
  @group(0) @binding(1) var bilinear: sampler;

  struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f, @location(1) @interpolate(flat) slice: u32 }

  @vertex fn cover(@builtin(vertex_index) index: u32, @builtin(instance_index) slice: u32) -> Corner {
    let uv = vec2f(f32(index & 1), f32(index >> 1)) * 2;
    return Corner(vec4f(uv * vec2f(2, -2) + vec2f(-1, 1), 0, 1), uv, slice);
  }

  fn texel(corner: Corner) -> vec4f { return textureSampleLevel(source, bilinear, corner.uv, 0); }

  @fragment fn copy(corner: Corner) -> @location(0) vec4f { return texel(corner); }

  @fragment fn halveVolume(corner: Corner) -> @location(0) vec4f {
    let slices = max(textureDimensions(volume).z / 2, 1);
    return textureSampleLevel(volume, bilinear, vec3f(corner.uv, (f32(corner.slice) + 0.5) / f32(slices)), 0);
  }

  @fragment fn show(corner: Corner) -> @location(0) vec4f {
    let color = saturate(texel(corner));
    return vec4f(color.rgb * color.a, color.a);
  }

  @fragment fn showSrgb(corner: Corner) -> @location(0) vec4f {
    let color = texel(corner);
    let curve = 1.055 * pow(color.rgb, vec3f(1 / 2.4)) - 0.055;
    return vec4f(select(curve, color.rgb * 12.92, color.rgb <= vec3f(0.0031308)) * color.a, color.a);
  }`;

/** `show` premultiplies for a canvas; `showSrgb` first undoes the decoding that sampling an sRGB format does. */
export type Blit = 'copy' | 'halveVolume' | 'show' | 'showSrgb';

export class Blitter {
  private readonly device: GPUDevice;
  private readonly pipelines = new Map<string, GPURenderPipeline>();
  private module: GPUShaderModule | undefined;
  private readonly sampler: GPUSampler;

  constructor(device: GPUDevice) {
    this.device = device;
    this.sampler = device.createSampler({ magFilter: 'linear', minFilter: 'linear' });
  }

  draw(
    commands: GPUCommandEncoder,
    blit: Blit,
    source: GPUTextureView,
    target: GPUTextureView,
    format: GPUTextureFormat,
    depthSlice?: number,
  ): void {
    const pipeline = this.pipeline(blit, format);
    const entries = [source, this.sampler].map((resource, binding) => ({ binding, resource }));
    const pass = commands.beginRenderPass({
      colorAttachments: [{ view: target, depthSlice, loadOp: 'clear', storeOp: 'store' }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.draw(3, 1, 0, depthSlice ?? 0);
    pass.end();
  }

  private pipeline(blit: Blit, format: GPUTextureFormat): GPURenderPipeline {
    const label = `${blit} to ${format}`;
    let pipeline = this.pipelines.get(label);
    if (pipeline === undefined) {
      this.module ??= this.device.createShaderModule({ label: 'Blit', code: SHADER });
      pipeline = this.device.createRenderPipeline({
        label,
        layout: 'auto',
        vertex: { module: this.module, entryPoint: 'cover' },
        fragment: { module: this.module, entryPoint: blit, targets: [{ format }] },
      });
      this.pipelines.set(label, pipeline);
    }
    return pipeline;
  }
}
