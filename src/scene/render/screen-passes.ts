// The two passes that put the background behind what a view has drawn.
import {
  type BindGroupHandle,
  type BindGroupLayoutHandle,
  device,
  type RenderPipelineHandle,
  ShaderStage,
  type TextureFormat,
  TextureUsage,
} from '../../core.js';
import type { GraphBuilder, GraphTexture } from '../../render-graph/index.js';
import type { Owned } from '../owned.js';
import { type BackgroundKind, backdropWgsl, outputWgsl, ScreenBinding } from '../shaders/screen.js';
import { FrameBinding } from '../shaders/structs.js';
import type { Frame } from './frame.js';
import { Group } from './layouts.js';
import { coveredTarget, LIGHT_FORMAT, type Pipelines } from './pipelines.js';

const PANORAMA_SAMPLER = FrameBinding.environment + 1;
const PANORAMA = FrameBinding.environment + 2;

interface ScreenPass {
  readonly label: string;
  /** With the label, all that the shader depends on besides the background. */
  readonly variant: unknown;
  readonly wgsl: (background: BackgroundKind) => string;
  /** In the order of `ScreenBinding`. */
  readonly inputs: readonly GraphTexture[];
  /** Of each input. */
  readonly samples: 1 | 4;
  readonly target: GraphTexture;
  readonly format: TextureFormat;
}

/** What a view has drawn, before the tone mapping. */
export interface SceneLight {
  readonly texture: GraphTexture;
  readonly samples: 1 | 4;
}

interface Made {
  readonly layout: BindGroupLayoutHandle;
  readonly pipeline: RenderPipelineHandle;
}

/** The view's own frame group, which must be asked for while the pass is recorded. */
type FrameGroup = () => BindGroupHandle;

function backgroundOf({ showsEnvironment, environmentTextures }: Frame): BackgroundKind {
  return showsEnvironment ? (environmentTextures ? 'image' : 'studio') : 'colors';
}

export class ScreenPasses {
  private readonly pipelines: Pipelines;
  private readonly owned: Owned;
  private readonly made = new Map<string, Made>();

  constructor(pipelines: Pipelines, owned: Owned) {
    this.pipelines = pipelines;
    this.owned = owned;
  }

  /** Makes the finished picture of the scene's light. */
  addOutput(
    builder: GraphBuilder,
    frame: Frame,
    group: FrameGroup,
    { texture, samples }: SceneLight,
    target: GraphTexture,
    format: TextureFormat,
  ): void {
    const toneMapping = frame.view === 'lit' ? frame.toneMapping : undefined;
    this.add(builder, frame, group, {
      label: toneMapping ? 'Tone mapping' : 'Background',
      variant: toneMapping,
      wgsl: (background) => outputWgsl(toneMapping, background, samples),
      inputs: [texture],
      samples,
      target,
      format,
    });
  }

  /** Returns what glass shows: the opaque scene, and the blended one over it, with every smaller level. */
  addBackdrop(
    builder: GraphBuilder,
    frame: Frame,
    group: FrameGroup,
    opaque: GraphTexture,
    blended: GraphTexture | undefined,
  ): GraphTexture {
    const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_SRC, COPY_DST } = TextureUsage;
    const target = builder.createTexture({
      label: 'backdrop',
      size: [frame.width, frame.height],
      format: LIGHT_FORMAT,
      mipLevelCount: 'full',
      usage: RENDER_ATTACHMENT | TEXTURE_BINDING | COPY_SRC | COPY_DST,
    });
    this.add(builder, frame, group, {
      label: 'Backdrop',
      variant: blended !== undefined,
      wgsl: (background) => backdropWgsl(background, blended !== undefined),
      inputs: blended ? [opaque, blended] : [opaque],
      samples: 1,
      target,
      format: LIGHT_FORMAT,
    });
    builder.addPass({
      label: 'Backdrop levels',
      reads: [target],
      writes: [target],
      record: (immediate, resources) => immediate.generateMipmaps(resources.texture(target)),
    });
    return target;
  }

  private add(builder: GraphBuilder, frame: Frame, group: FrameGroup, pass: ScreenPass): void {
    const { label, inputs, target } = pass;
    const background = backgroundOf(frame);
    const image = background === 'image' ? frame.environmentTextures : undefined;
    const panorama = image && builder.importTexture(image.background);
    const entries = [
      ...inputs.map((texture, index) => ({ binding: ScreenBinding.scene + index, texture })),
      ...(image
        ? [
            { binding: PANORAMA, texture: panorama },
            { binding: PANORAMA_SAMPLER, sampler: image.sampler },
          ]
        : []),
    ];
    builder.addRenderPass({
      label,
      reads: panorama ? [...inputs, panorama] : inputs,
      colorAttachments: [{ texture: target, clearValue: [0, 0, 0, 0] }],
      record: (encoder, resources) => {
        const { layout, pipeline } = this.madeFor(pass, background);
        encoder.setPipeline(pipeline);
        encoder.setBindGroup(Group.frame, group());
        encoder.setBindGroup(1, resources.bindGroup({ layout, entries }));
        if (this.pipelines.isWarmingUp) encoder.setScissorRect(0, 0, 1, 1);
        encoder.draw(3);
      },
    });
  }

  private madeFor(
    { label, variant, wgsl, inputs, samples, format }: ScreenPass,
    background: BackgroundKind,
  ): Made {
    const key = `${label} ${variant} ${background} ${samples} ${format}`;
    let made = this.made.get(key);
    if (made !== undefined) return made;
    const { pipelines, owned } = this;
    const entries = [
      ...inputs.map((_, index) => ({
        binding: ScreenBinding.scene + index,
        visibility: ShaderStage.FRAGMENT,
        texture: samples > 1 ? ({ sampleType: 'unfilterable-float', multisampled: true } as const) : {},
      })),
      ...(background === 'image'
        ? [
            { binding: PANORAMA, visibility: ShaderStage.FRAGMENT, texture: {} },
            { binding: PANORAMA_SAMPLER, visibility: ShaderStage.FRAGMENT, sampler: {} },
          ]
        : []),
    ];
    const layout = owned.keep(device.createBindGroupLayout({ label, entries }));
    const code = wgsl(background);
    const pipeline = device.createRenderPipeline({
      label,
      layout: [pipelines.frameLayout, layout],
      vertex: pipelines.stage(label, code, 'vertex'),
      fragment: { ...pipelines.stage(label, code, 'fragment'), targets: [coveredTarget(format)] },
    });
    made = { layout, pipeline: owned.keep(pipeline) };
    this.made.set(key, made);
    return made;
  }
}
