import {
  type BufferHandle,
  KnownKeys,
  quote,
  RenderpipeError,
  type SamplerHandle,
  type TextureFormat,
  type TextureHandle,
  TextureUsage,
} from '../../core.js';
import type { GraphBuilder, GraphTexture } from '../../render-graph/index.js';
import { refuse } from '../game/checks.js';
import type { Frame } from '../render/frame.js';
import { LIGHT_FORMAT } from '../render/pipelines.js';
import { FrameStruct, ViewStruct } from '../shaders/structs.js';
import type { FullScreenDraw, PassFrame, PassPoint } from './api.js';
import { PassBuilder } from './builder.js';
import type { Draw, FullScreen } from './full-screen.js';

/** What a view has drawn by some point of its frame. */
export interface Targets<Texture = GraphTexture> {
  readonly color: Texture;
  readonly format: TextureFormat;
  readonly samples: 1 | 4;
  readonly isOpaque?: boolean;
  readonly depth: Texture;
  readonly depthSamples: 1 | 4;
  readonly light: Texture | undefined;
}

/** A view, in the frame that is being drawn. */
export interface ViewState {
  readonly frame: Frame;
  readonly buffer: BufferHandle;
  /** What `buffer` holds. */
  readonly uniforms: Float32Array;
}

type TextureOptions = NonNullable<Parameters<PassFrame['createTexture']>[0]>;

const textureKeys = new KnownKeys<TextureOptions>({ label: true, width: true, height: true, format: true });
const drawKeys = new KnownKeys<FullScreenDraw>({
  label: true,
  fragment: true,
  wgsl: true,
  parameters: true,
  target: true,
  format: true,
  blend: true,
});

const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_DST } = TextureUsage;

export class BuiltFrame implements PassFrame {
  readonly builder: PassBuilder;
  readonly width: number;
  readonly height: number;
  readonly time: number;
  readonly view: BufferHandle;

  private readonly pass: { readonly name: string; readonly at: PassPoint };
  private readonly state: ViewState;
  private readonly targets: Targets<TextureHandle> | undefined;
  private readonly fullScreen: FullScreen;
  private readonly samplers = new Map<GraphTexture, SamplerHandle>();
  private resolvedDepth: GraphTexture | undefined;

  constructor(
    pass: BuiltFrame['pass'],
    builder: GraphBuilder,
    fullScreen: FullScreen,
    state: ViewState,
    targets: Targets<TextureHandle> | undefined,
  ) {
    this.pass = pass;
    this.builder = new PassBuilder(builder);
    this.fullScreen = fullScreen;
    this.state = state;
    this.targets = targets;
    ({ width: this.width, height: this.height, time: this.time } = state.frame);
    this.view = state.buffer;
    if (targets) this.builder.attachments.set(this.color, targets);
  }

  get eye(): Float64Array {
    return this.state.frame.camera.eye.slice();
  }

  get clipFromRelative(): Float32Array {
    const at = FrameStruct.at.view + ViewStruct.at.clipFromRelative;
    return this.state.uniforms.slice(at, at + 16);
  }

  get color(): GraphTexture {
    return this.builder.importTexture(this.drawn('color').color, 'color');
  }

  get colorFormat(): TextureFormat {
    return this.drawn('colorFormat').format;
  }

  get samples(): 1 | 4 {
    return this.drawn('samples').samples;
  }

  get depth(): GraphTexture {
    const { depth, samples, depthSamples } = this.drawn('depth');
    return samples === depthSamples ? this.builder.importTexture(depth, 'depth') : this.readableDepth();
  }

  get light(): GraphTexture {
    return this.builder.importTexture(this.targets?.light ?? this.tooEarly('light'), 'light');
  }

  copyColor(): GraphTexture {
    const { builder, color, colorFormat: format, samples, width, height } = this;
    const label = 'Copy color';
    const usage = RENDER_ATTACHMENT | TEXTURE_BINDING | COPY_DST;
    const copy = builder.createTexture({ label, size: [width, height], format, usage });
    if (samples > 1)
      builder.addRenderPass({ label, colorAttachments: [{ texture: color, resolveTarget: copy }] });
    else {
      builder.addPass({
        label,
        reads: [color],
        writes: [copy],
        record: (immediate, resources) =>
          immediate.copyTextureToTexture(resources.texture(color), resources.texture(copy)),
      });
    }
    return copy;
  }

  createTexture(options: TextureOptions = {}): GraphTexture {
    textureKeys.check(options, 'createTexture()');
    const {
      label = this.pass.name,
      width = this.width,
      height = this.height,
      format = LIGHT_FORMAT,
    } = options;
    // So that a share of the view's size needs no rounding.
    const size = [Math.max(Math.ceil(width), 1), Math.max(Math.ceil(height), 1)] as const;
    return this.builder.createTexture({ label, size, format, usage: RENDER_ATTACHMENT | TEXTURE_BINDING });
  }

  samplerOf(texture: GraphTexture): SamplerHandle {
    return this.samplers.get(texture) ?? this.fullScreen.sampler;
  }

  drawFullScreen(draw: FullScreenDraw, { types, textures }: Pick<Draw, 'types' | 'textures'> = {}): void {
    drawKeys.check(draw, 'drawFullScreen()');
    const { label = this.pass.name, fragment, wgsl, parameters, target = this.color, blend } = draw;
    if (typeof fragment !== 'string') refuse('fragment', fragment, 'WGSL, in a string');
    const { format = draw.format, samples, isOpaque } = this.builder.attachments.get(target) ?? {};
    if (format === undefined) refuse('format', format, 'that of the target, since it was imported');
    this.fullScreen.add(this.builder, {
      ...{ label, fragment, wgsl, parameters, target, blend, format, samples, types, textures },
      isOpaque,
      isBlank: this.builder.blank.has(target),
      view: this.view,
      depth: () => this.readableDepth(),
      samplerOf: (texture) => this.samplerOf(texture),
    });
  }

  importParameter({ texture, sampler }: { texture: TextureHandle; sampler: SamplerHandle }): GraphTexture {
    const imported = this.builder.importTexture(texture);
    this.samplers.set(imported, sampler);
    return imported;
  }

  private readableDepth(): GraphTexture {
    const { depth, depthSamples } = this.drawn('depth');
    const imported = this.builder.importTexture(depth, 'depth');
    if (depthSamples === 1) return imported;
    this.resolvedDepth ??= this.fullScreen.resolveDepth(this.builder, imported, [this.width, this.height]);
    return this.resolvedDepth;
  }

  private drawn(name: string): Targets<TextureHandle> {
    return this.targets ?? this.tooEarly(name);
  }

  private tooEarly(name: string): never {
    throw new RenderpipeError(
      'RP_BAD_SCOPE',
      `pass ${quote(this.pass.name)} uses the frame's ${name}, which does not exist yet at ${quote(this.pass.at)}. Move the pass to a later point.`,
    );
  }
}
