// Draws that cover their target. Each distinct one has a pipeline, which is made when it is first needed.
import {
  type BindGroupLayoutEntry,
  type BindGroupLayoutHandle,
  type BufferHandle,
  BufferUsage,
  type ColorTarget,
  device,
  quote,
  type RenderPipelineHandle,
  RenderpipeError,
  type SamplerHandle,
  ShaderStage,
  type TextureFormat,
  type TextureHandle,
  TextureUsage,
} from '../../core.js';
import type { GraphBuilder, GraphTexture, PassResources } from '../../render-graph/index.js';
import { checkChoice, refuse } from '../game/checks.js';
import {
  checkName,
  checkValue,
  type Field,
  packFields,
  type ValueType,
  writeValue,
} from '../materials/parameters.js';
import { createWhiteTexture } from '../materials/texture.js';
import type { Owned } from '../owned.js';
import { Records } from '../records.js';
import { DEPTH_FORMAT, OVER } from '../render/pipelines.js';
import { createShader } from '../shaders/load.js';
import { ViewStruct } from '../shaders/structs.js';
import { textureEntries } from '../shaders/textures.js';
import type { FullScreenDraw } from './api.js';
import { DrawBinding, type DrawShader, drawShaderOf, resolveDepthWgsl } from './shaders.js';

/** A user's draw, with what the scene knows of its target and its view. */
export interface Draw extends FullScreenDraw {
  readonly label: string;
  readonly target: GraphTexture;
  readonly format: TextureFormat;
  readonly samples?: 1 | 4;
  /** Whether nothing has been drawn on the target yet. */
  readonly isBlank?: boolean;
  /** Whether the target's alpha is to stay 1. */
  readonly isOpaque?: boolean | undefined;
  readonly scissor?: readonly [number, number, number, number];
  /** For parameters whose values do not tell. */
  readonly types?: ReadonlyMap<string, Pick<Field, 'type'>> | undefined;
  /** Beside those among the parameters, where a value may have the same name. */
  readonly textures?: Readonly<Record<string, GraphTexture | undefined>> | undefined;
  readonly view?: BufferHandle;
  /** Called only if the shader reads depth. */
  readonly depth?: () => GraphTexture;
  readonly samplerOf?: (texture: GraphTexture) => SamplerHandle;
}

const RGB = 0b0111;
const ADD = { srcFactor: 'one', dstFactor: 'one' } as const;
const BLENDS: Record<string, ColorTarget['blend']> = {
  replace: undefined,
  add: { color: ADD, alpha: ADD },
  over: { color: OVER, alpha: OVER },
};
const TYPES_BY_LENGTH: Record<number, ValueType> = {
  2: 'vec2f',
  3: 'vec3f',
  4: 'vec4f',
  9: 'mat3x3f',
  16: 'mat4x4f',
};

function typeOf(name: string, value: unknown): ValueType {
  if (typeof value === 'number' || typeof value === 'boolean')
    return typeof value === 'number' ? 'f32' : 'bool';
  const type = TYPES_BY_LENGTH[(value as ArrayLike<number>)?.length];
  return (
    type ??
    refuse(name, value, 'a number, a boolean, 2, 3, 4, 9 or 16 numbers, a texture of the graph, or null')
  );
}

const isTexture = (value: unknown): value is GraphTexture | null =>
  value === null || (value as GraphTexture)?.kind === 'texture';

interface Made extends DrawShader {
  readonly fields: readonly Field[];
  readonly words: number;
  readonly layout: BindGroupLayoutHandle;
  readonly pipeline: RenderPipelineHandle;
}

function layoutEntriesOf(
  { usesView, usesDepth, textures }: DrawShader,
  words: number,
): BindGroupLayoutEntry[] {
  const visibility = ShaderStage.FRAGMENT;
  const entries = textures.flatMap(({ binding }) => textureEntries(binding, visibility));
  if (words > 0) entries.push({ binding: DrawBinding.stored, visibility, buffer: {} });
  if (usesView) entries.push({ binding: DrawBinding.view, visibility, buffer: {} });
  if (usesDepth) entries.push({ binding: DrawBinding.depth, visibility, texture: { sampleType: 'depth' } });
  return entries;
}

export class FullScreen {
  private readonly owned: Owned;
  private readonly made = new Map<string, Made>();
  private linear: SamplerHandle | undefined;
  private white: TextureHandle | undefined;
  private depthResolver: Pick<Made, 'layout' | 'pipeline'> | undefined;

  constructor(owned: Owned) {
    this.owned = owned;
  }

  get sampler(): SamplerHandle {
    const filters = { minFilter: 'linear', magFilter: 'linear', mipmapFilter: 'linear' } as const;
    this.linear ??= this.owned.keep(device.createSampler({ label: 'full screen', ...filters }));
    return this.linear;
  }

  add(builder: GraphBuilder, draw: Draw): void {
    const { label, target, parameters = {}, blend = 'replace', scissor } = draw;
    const made = this.madeFor(draw);
    const textures = made.textures.map(({ name, binding }) => ({
      binding,
      texture: draw.textures?.[name] ?? (parameters[name] as GraphTexture | null) ?? this.whiteIn(builder),
    }));
    if (textures.some(({ texture }) => texture === target)) {
      throw new RenderpipeError(
        'RP_BAD_GRAPH',
        `${quote(label)} reads the texture that it draws on. Give it a copy, as \`frame.copyColor()\` makes.`,
      );
    }
    const stored = made.words > 0 ? this.addUpload(builder, draw, made) : undefined;
    const depth = made.usesDepth ? draw.depth?.() : undefined;
    const entries: Parameters<PassResources['bindGroup']>[0]['entries'][number][] = textures.flatMap(
      (entry) => [
        entry,
        { binding: entry.binding + 1, sampler: draw.samplerOf?.(entry.texture) ?? this.sampler },
      ],
    );
    if (stored) entries.push({ binding: DrawBinding.stored, buffer: stored });
    if (made.usesView)
      entries.push({ binding: DrawBinding.view, buffer: draw.view, size: ViewStruct.floats * 4 });
    if (depth) entries.push({ binding: DrawBinding.depth, texture: depth });
    const coversAll = blend === 'replace' && !scissor && !made.discards && !draw.isOpaque;
    builder.addRenderPass({
      label,
      reads: [...textures.map(({ texture }) => texture), stored, depth].filter(
        (resource) => resource !== undefined,
      ),
      colorAttachments: [{ texture: target, loadOp: coversAll || draw.isBlank ? 'clear' : 'load' }],
      record(pass, resources) {
        if (scissor) pass.setScissorRect(...scissor);
        pass.setPipeline(made.pipeline);
        pass.setBindGroup(0, resources.bindGroup({ layout: made.layout, entries }));
        pass.draw(3);
      },
    });
  }

  /** Returns a texture with the first sample of each pixel. */
  resolveDepth(builder: GraphBuilder, samples: GraphTexture, size: readonly [number, number]): GraphTexture {
    const label = 'Resolve depth';
    const { RENDER_ATTACHMENT, TEXTURE_BINDING } = TextureUsage;
    const texture = builder.createTexture({
      label,
      size,
      format: DEPTH_FORMAT,
      usage: RENDER_ATTACHMENT | TEXTURE_BINDING,
    });
    this.depthResolver ??= this.createPipeline(
      label,
      resolveDepthWgsl,
      [
        {
          binding: 0,
          visibility: ShaderStage.FRAGMENT,
          texture: { sampleType: 'depth', multisampled: true },
        },
      ],
      [],
      { depthStencil: { format: DEPTH_FORMAT, depthWriteEnabled: true, depthCompare: 'always' } },
    );
    const { layout, pipeline } = this.depthResolver;
    builder.addRenderPass({
      label,
      reads: [samples],
      depthStencilAttachment: { texture, depthClearValue: 0 },
      record(pass, resources) {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, resources.bindGroup({ layout, entries: [{ binding: 0, texture: samples }] }));
        pass.draw(3);
      },
    });
    return texture;
  }

  private whiteIn(builder: GraphBuilder): GraphTexture {
    this.white ??= this.owned.keep(createWhiteTexture());
    return builder.importTexture(this.white);
  }

  private addUpload(builder: GraphBuilder, { label, parameters = {} }: Draw, { fields, words }: Made) {
    const values = new Records(Math.ceil(words / 4) * 4);
    for (const field of fields)
      writeValue(values, field.at, field.type, checkValue(field, parameters[field.name]));
    const usage = BufferUsage.UNIFORM | BufferUsage.COPY_DST;
    const buffer = builder.createBuffer({ label: 'parameters', size: values.words.byteLength, usage });
    builder.addPass({
      label: `${label}, parameters`,
      writes: [buffer],
      record: (immediate, resources) => immediate.writeBuffer(resources.buffer(buffer), 0, values.words),
    });
    return buffer;
  }

  private madeFor(draw: Draw): Made {
    const { label, fragment, wgsl = '', parameters = {}, format, samples = 1, blend = 'replace' } = draw;
    const values: Pick<Field, 'name' | 'type'>[] = [];
    const textures: { name: string; isBound: boolean }[] = [];
    for (const [name, value] of Object.entries(parameters)) {
      if (isTexture(value)) textures.push({ name, isBound: value !== null });
      else values.push({ name, type: draw.types?.get(name)?.type ?? typeOf(name, value) });
    }
    for (const [name, texture] of Object.entries(draw.textures ?? {}))
      if (texture) textures.push({ name, isBound: true });
    const key = `${JSON.stringify([values, textures, format, samples, blend, draw.isOpaque, fragment.length])}${fragment}${wgsl}`;
    let made = this.made.get(key);
    if (made !== undefined) return made;
    for (const name of Object.keys(parameters)) checkName(`pass ${quote(label)}`, name);
    const { fields, words } = packFields(values);
    const shader = drawShaderOf({ label, fragment, wgsl, fields, words, textures });
    const state =
      typeof blend === 'string' ? BLENDS[checkChoice('blend', blend as string, Object.keys(BLENDS))] : blend;
    const entries = layoutEntriesOf(shader, words);
    const built = this.createPipeline(
      label,
      shader.wgsl,
      entries,
      [{ format, blend: state, writeMask: draw.isOpaque ? RGB : undefined }],
      {
        multisample: { count: samples },
      },
    );
    made = { ...shader, ...built, fields, words };
    this.made.set(key, made);
    return made;
  }

  private createPipeline(
    label: string,
    wgsl: string,
    entries: readonly BindGroupLayoutEntry[],
    targets: readonly ColorTarget[],
    state: Pick<Parameters<typeof device.createRenderPipeline>[0], 'depthStencil' | 'multisample'>,
  ): Pick<Made, 'layout' | 'pipeline'> {
    const layout = device.createBindGroupLayout({ label, entries });
    let module: ReturnType<typeof createShader> | undefined;
    try {
      module = createShader(label, wgsl);
      const stages = {
        vertex: { module, entryPoint: 'vertexMain' },
        fragment: { module, entryPoint: 'fragmentMain', targets },
      };
      const pipeline = this.owned.keep(
        device.createRenderPipeline({ label, layout: [layout], ...stages, ...state }),
      );
      return { layout: this.owned.keep(layout), pipeline };
    } catch (error) {
      device.release(layout);
      throw error;
    } finally {
      if (module) device.release(module);
    }
  }
}
