// The array textures of a material with more maps than bindings. Each layer is drawn from a map, so maps of any size and
// of any compression can share one.
import {
  type BindGroupLayoutHandle,
  defineCommand,
  device,
  enqueue,
  type RenderPipelineHandle,
  ShaderStage,
  type TextureFormat,
  type TextureHandle,
  TextureUsage,
  t,
} from '../../core.js';
import { Owned } from '../owned.js';
import { createShader } from '../shaders/load.js';
import { fullScreenUvWgsl } from '../shaders/screen.js';
import { textureEntries } from '../shaders/textures.js';
import { type AddedTexture, formatOf } from './texture.js';
import { sizeToHold } from './texture-slots.js';

const resampleWgsl = /* wgsl */ `
@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var sourceSampler: sampler;
${fullScreenUvWgsl}
@fragment fn fragmentMain(in: Varyings) -> @location(0) vec4f {
  return textureSampleLevel(source, sourceSampler, in.uv, 0.0);
}
`;

const drawLayers = defineCommand({
  name: 'DrawSceneTextureArray',
  args: { array: t.texture, pipeline: t.renderPipeline, groups: t.array(t.bindGroup) },
  needs: 'rhi',
  run({ array, pipeline, groups }, rhi) {
    for (const [arrayLayer, group] of groups.entries()) {
      const colorAttachments = [{ texture: array, arrayLayer, clearValue: [0, 0, 0, 0] }];
      const pass = rhi.beginRenderPass({ label: 'Pack map', colorAttachments });
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.draw(3);
      pass.end();
    }
    rhi.generateMipmaps(array);
  },
});

function createResampler(owned: Owned, format: TextureFormat): [RenderPipelineHandle, BindGroupLayoutHandle] {
  const label = 'pack map';
  const entries = textureEntries(0, ShaderStage.FRAGMENT);
  const layout = owned.keep(device.createBindGroupLayout({ label, entries }));
  const module = owned.keep(createShader(label, resampleWgsl));
  const pipeline = device.createRenderPipeline({
    label,
    layout: [layout],
    vertex: { module, entryPoint: 'vertexMain' },
    fragment: { module, entryPoint: 'fragmentMain', targets: [{ format }] },
  });
  return [owned.keep(pipeline), layout];
}

export class TextureArray {
  readonly handle: TextureHandle;
  private readonly layers: readonly AddedTexture[];
  private readonly images: readonly TextureHandle[];

  constructor(label: string, layers: readonly AddedTexture[]) {
    const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_SRC, COPY_DST } = TextureUsage;
    this.layers = layers;
    this.images = layers.map(({ image }) => image.handle);
    this.handle = device.createTexture({
      label: `${label}: maps`,
      size: [...sizeToHold(layers), layers.length],
      format: formatOf(layers[0].isSrgb),
      mipLevelCount: 'full',
      usage: RENDER_ATTACHMENT | TEXTURE_BINDING | COPY_SRC | COPY_DST,
    });
  }

  holds(layers: readonly AddedTexture[]): boolean {
    const { images } = this;
    if (device.hasFailed(this.handle)) return false;
    return (
      layers.length === images.length && layers.every(({ image }, index) => image.handle === images[index])
    );
  }

  /** Has the device fill it. */
  send(): void {
    const owned = new Owned();
    try {
      const [pipeline, layout] = createResampler(owned, formatOf(this.layers[0].isSrgb));
      const groups = this.layers.map(({ image, sampler }) => {
        const entries = [
          { binding: 0, texture: image.handle },
          { binding: 1, sampler },
        ];
        return owned.keep(device.createBindGroup({ label: 'pack map', layout, entries }));
      });
      enqueue(drawLayers, { array: this.handle, pipeline, groups });
    } finally {
      owned.release();
    }
  }
}

/** Where arrays wait to be filled by the next frame. */
interface Uploader {
  markChanged(array: TextureArray): void;
  forget(array: TextureArray): void;
}

/** Those of one material. They are kept while its maps stay the same. */
export class TextureArrays {
  private readonly uploader: Uploader;
  private readonly all = new Set<TextureArray>();
  private readonly wanted = new Set<TextureArray>();

  constructor(uploader: Uploader) {
    this.uploader = uploader;
  }

  handleFor(label: string, layers: readonly AddedTexture[]): TextureHandle {
    const array =
      [...this.all, ...this.wanted].find((made) => made.holds(layers)) ?? new TextureArray(label, layers);
    this.wanted.add(array);
    return array.handle;
  }

  /** Ends a round of `handleFor`. If it succeeded, its arrays replace the earlier ones, and otherwise those stay. */
  settle(hasSucceeded: boolean): void {
    const { all, wanted, uploader } = this;
    for (const array of new Set([...all, ...wanted])) {
      const isKept = (hasSucceeded ? wanted : all).has(array);
      if (isKept && !all.has(array)) uploader.markChanged(array);
      if (isKept) all.add(array);
      else {
        all.delete(array);
        uploader.forget(array);
        device.release(array.handle);
      }
    }
    wanted.clear();
  }
}
