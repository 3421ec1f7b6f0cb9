// Textures and their views. The RHI has no views: a bind group or an attachment names the part that it takes.
import type { FormatTraits, TextureFormat, TextureHandle } from '../../core.js';
import { refuse } from '../errors.js';
import {
  type Converted,
  dictionary,
  extent,
  label,
  oneOf,
  optional,
  sequence,
  text,
  u32,
} from '../idl/convert.js';
import { aspect, GPUTextureUsage as Usage, viewDimension } from '../idl/enums.js';
import type { Owner } from '../owner.js';
import { GPUObjectBase, STATE, State } from '../state.js';

const textureDescriptor = dictionary({
  label,
  size: extent,
  mipLevelCount: optional(u32, 1),
  sampleCount: optional(u32, 1),
  dimension: optional(oneOf('1d', '2d', '3d'), '2d'),
  format: text,
  usage: u32,
  viewFormats: optional(sequence(text), []),
});

const viewDescriptor = dictionary({
  label,
  format: optional(text),
  dimension: optional(viewDimension),
  usage: optional(u32, 0),
  aspect: optional(aspect, 'all'),
  baseMipLevel: optional(u32, 0),
  mipLevelCount: optional(u32),
  baseArrayLayer: optional(u32, 0),
  arrayLayerCount: optional(u32),
  swizzle: optional(text, 'rgba'),
});

export type TextureShape = Converted<typeof textureDescriptor>;

const TEXTURE = Symbol('texture');
const NEVER_MULTISAMPLED = /^rg(ba)?32|^r32[us]int/;
const TRANSIENT = Usage.RENDER_ATTACHMENT | Usage.TRANSIENT_ATTACHMENT;

export class TextureState extends State<TextureHandle> {
  readonly shape: TextureShape;
  readonly traits: FormatTraits;

  constructor(owner: Owner, shape: TextureShape) {
    super(owner, 'texture', shape.label);
    const [width, height, depth] = shape.size;
    this.shape = shape;
    this.traits = owner.traitsOf(shape.format);
    for (const format of shape.viewFormats) owner.traitsOf(format);
    const { bytes, blockWidth, blockHeight } = this.traits;
    this.bytes = (width * height * depth * shape.sampleCount * (bytes || 4)) / (blockWidth * blockHeight);
  }

  protected override get tellsUsers(): boolean {
    return true;
  }

  get layers(): number {
    return this.shape.dimension === '2d' ? this.shape.size[2] : 1;
  }

  /** A canvas's texture has more usages in the RHI than its user asked for. */
  requireUsage(name: keyof typeof Usage, usage = this.shape.usage): void {
    if ((usage & Usage[name]) === 0)
      refuse(`${this} is used as ${name}. Add GPUTextureUsage.${name} to its usage.`);
  }

  sizeAt(level: number): number[] {
    return this.shape.size.slice(0, 2).map((side) => Math.max(side >> level, 1));
  }
}

export function rhiDescriptorOf(shape: TextureShape, moreUsage = 0) {
  const { format, usage, sampleCount } = shape;
  if (usage === 0) refuse('the usage is 0. Combine flags of GPUTextureUsage with |.');
  if (sampleCount > 1 && NEVER_MULTISAMPLED.test(format)) refuse(`${format} cannot be multisampled.`);
  const isPlain =
    shape.dimension === '2d' && shape.mipLevelCount * shape.size[2] === 1 && shape.viewFormats.length === 0;
  if (usage & Usage.TRANSIENT_ATTACHMENT && (usage !== TRANSIENT || !isPlain))
    refuse(
      'a transient attachment has one 2D level and layer, no viewFormats, and no other usage but RENDER_ATTACHMENT.',
    );
  return {
    ...shape,
    format: format as TextureFormat,
    viewFormats: shape.viewFormats as TextureFormat[],
    sampleCount: sampleCount as 1 | 4,
    usage: (usage & ~Usage.TRANSIENT_ATTACHMENT) | moreUsage,
  };
}

export function createTexture(owner: Owner, descriptor: unknown): GPUTexture {
  const state = new TextureState(owner, textureDescriptor(descriptor, 'the descriptor'));
  const texture = new GPUTexture(state);
  state.build(texture, 'createTexture()', (rhi) => rhi.createTexture(rhiDescriptorOf(state.shape)));
  return texture;
}

export class ViewState extends State {
  readonly texture: TextureState;
  readonly usage: number;
  /** As an entry of the RHI's bind groups takes it. */
  readonly part: {
    format: TextureFormat;
    dimension: GPUTextureViewDimension;
    aspect: GPUTextureAspect;
    baseMipLevel: number;
    mipLevelCount: number;
    baseArrayLayer: number;
    arrayLayerCount: number;
  };

  constructor(texture: TextureState, given: Converted<typeof viewDescriptor>) {
    super(texture.owner, 'texture view', given.label);
    const { shape, layers } = texture;
    const { aspect, baseMipLevel, baseArrayLayer } = given;
    const dimension = given.dimension ?? (layers > 1 ? '2d-array' : shape.dimension);
    const wholeLayers = dimension.endsWith('array') ? layers - baseArrayLayer : dimension === 'cube' ? 6 : 1;
    this.texture = texture;
    this.usage = given.usage || shape.usage;
    this.part = {
      format: (given.format ?? formatOfAspect(shape.format, aspect)) as TextureFormat,
      dimension,
      aspect,
      baseMipLevel,
      mipLevelCount: given.mipLevelCount ?? shape.mipLevelCount - baseMipLevel,
      baseArrayLayer,
      arrayLayerCount: given.arrayLayerCount ?? wholeLayers,
    };
  }

  /** Has `user` take its texture, and returns that handle. */
  useIn(user: State): TextureHandle {
    this.requireValid(user.owner);
    return user.use(this.texture);
  }
}

function formatOfAspect(format: string, aspect: GPUTextureAspect): string {
  return aspect === 'all' ? format : aspect === 'stencil-only' ? 'stencil8' : format.replace('-stencil8', '');
}

function checkViewShape({ texture, part }: ViewState): void {
  const { shape, layers } = texture;
  const { dimension, baseMipLevel, mipLevelCount, baseArrayLayer, arrayLayerCount } = part;
  if (mipLevelCount <= 0 || baseMipLevel + mipLevelCount > shape.mipLevelCount)
    refuse(
      `${mipLevelCount} levels from ${baseMipLevel} are not among the ${shape.mipLevelCount} of ${texture}.`,
    );
  if (arrayLayerCount <= 0 || baseArrayLayer + arrayLayerCount > layers)
    refuse(`${arrayLayerCount} layers from ${baseArrayLayer} are not among the ${layers} of ${texture}.`);
  const isCube = dimension.startsWith('cube');
  const layersFit = dimension.endsWith('array')
    ? arrayLayerCount % (isCube ? 6 : 1) === 0
    : arrayLayerCount === (isCube ? 6 : 1);
  const shapeFits =
    shape.dimension === (dimension === '1d' || dimension === '3d' ? dimension : '2d') &&
    (shape.sampleCount === 1 || dimension === '2d') &&
    (!isCube || shape.size[0] === shape.size[1]);
  if (!layersFit || !shapeFits) refuse(`${arrayLayerCount} layers of ${texture} make no ${dimension} view.`);
}

function checkViewFormat({ texture, part: { format, aspect }, usage, owner }: ViewState): void {
  const { shape, traits } = texture;
  if (aspect !== 'all' && !(aspect === 'depth-only' ? traits.depth : traits.stencil))
    refuse(`${shape.format} has no aspect "${aspect}".`);
  if (
    format !== formatOfAspect(shape.format, aspect) &&
    !(aspect === 'all' && shape.viewFormats.includes(format))
  )
    refuse(`${texture} cannot be viewed as ${format}. Name that among its viewFormats.`);
  if (usage & ~shape.usage || (shape.usage === TRANSIENT && usage !== TRANSIENT))
    refuse(`the view's usage does not fit that of ${texture}.`);
  if (usage & Usage.STORAGE_BINDING && owner.traitsOf(format).storage === false)
    refuse(`${format} cannot be a storage texture. Give the view a usage without STORAGE_BINDING.`);
}

export class GPUTextureView extends GPUObjectBase<ViewState> {
  /** Keeps the texture from being collected. */
  readonly [TEXTURE]: GPUTexture;

  constructor(state: ViewState, texture: GPUTexture) {
    super(state);
    this[TEXTURE] = texture;
  }
}

export class GPUTexture extends GPUObjectBase<TextureState> {
  get width(): number {
    return this[STATE].shape.size[0];
  }

  get height(): number {
    return this[STATE].shape.size[1];
  }

  get depthOrArrayLayers(): number {
    return this[STATE].shape.size[2];
  }

  get mipLevelCount(): number {
    return this[STATE].shape.mipLevelCount;
  }

  get sampleCount(): number {
    return this[STATE].shape.sampleCount;
  }

  get dimension(): GPUTextureDimension {
    return this[STATE].shape.dimension;
  }

  get format(): string {
    return this[STATE].shape.format;
  }

  get usage(): number {
    return this[STATE].shape.usage;
  }

  /** Only compatibility mode has one. */
  get textureBindingViewDimension(): undefined {
    return undefined;
  }

  createView(descriptor?: GPUTextureViewDescriptor): GPUTextureView {
    const texture = this[STATE];
    const given = viewDescriptor(descriptor, 'the descriptor');
    if (given.format !== undefined) texture.owner.traitsOf(given.format);
    const view = new ViewState(texture, given);
    view.check('createView()', () => {
      texture.requireValid(view.owner);
      if (given.swizzle !== 'rgba') refuse('a swizzle needs the feature "texture-component-swizzle".');
      checkViewFormat(view);
      checkViewShape(view);
    });
    return new GPUTextureView(view, this);
  }

  destroy(): void {
    this[STATE].destroy();
  }
}

/** Where a view is wanted, a texture stands for its default one. */
export function viewOf(value: unknown, name: string): ViewState {
  if (value instanceof GPUTextureView) return value[STATE];
  if (value instanceof GPUTexture) return value.createView()[STATE];
  throw new TypeError(`${name} must be a GPUTextureView or a GPUTexture.`);
}
