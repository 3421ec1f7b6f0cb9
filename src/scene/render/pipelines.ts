// Makes each pipeline of a scene when it is first needed.
import {
  type BindGroupLayoutHandle,
  type ColorTarget,
  type ComputePipelineHandle,
  device,
  type RenderPipelineHandle,
  type ShaderHandle,
  ShaderStage,
  type TextureFormat,
} from '../../core.js';
import { memoize } from '../../model/index.js';
import type { Owned } from '../owned.js';
import { createShader } from '../shaders/load.js';
import { DEFORMS, type Deform, fragmentWgsl, type MeshVariant, vertexWgsl } from '../shaders/mesh.js';
import { FrameBinding } from '../shaders/structs.js';
import { textureEntries } from '../shaders/textures.js';
import type { Frame } from './frame.js';
import { createBufferLayout, positionLayouts, type SharedLayouts, vertexLayouts } from './layouts.js';
import { drawsTwice, isGlass, type MeshKind } from './proxies.js';

export const DEPTH_FORMAT = 'depth32float';
export const SHADOW_FORMAT = 'depth32float';
export const PICTURE_FORMAT = 'rgba8unorm';
export const LIGHT_FORMAT = 'rgba16float';
export const PICK_FORMAT = 'rgba32uint';

/** The base colour view is encoded as it is drawn, and so blends as a web canvas does. */
export function colorFormatOf(view: Frame['view']): TextureFormat {
  return view === 'lit' ? LIGHT_FORMAT : PICTURE_FORMAT;
}

/** What a pipeline depends on besides its mesh, as bits. */
export const Mode = {
  shadow: 1,
  lit: 2,
  multisampled: 4,
  /** The environment is an image. */
  image: 8,
  mirrored: 16,
  blended: 32,
  /** A blended mesh with two sides is drawn twice, its back faces first. */
  backFaces: 64,
  pick: 128,
  /** The pass has the picture that glass shows. */
  backdrop: 256,
  count: 1 << 14,
} as const;

/** The five bits of `LightFeature` are the highest of a mode. */
const LIGHTING_SHIFT = 9;

export const modeOfLighting = (lighting: number): number => lighting << LIGHTING_SHIFT;

export const OVER = { srcFactor: 'one', dstFactor: 'one-minus-src-alpha' } as const;

const REPLACE = { srcFactor: 'one', dstFactor: 'zero' } as const;

/**
 * For a pass that covers its target. This blend changes nothing, but without one lavapipe compiles the shader twice: for
 * whole tiles, and for the others (benchmark: picture).
 */
export const coveredTarget = (format: TextureFormat): ColorTarget => ({
  format,
  blend: { color: REPLACE, alpha: REPLACE },
});

function targetOf(mode: number): ColorTarget {
  if (mode & Mode.pick) return { format: PICK_FORMAT };
  const format = colorFormatOf(mode & Mode.lit ? 'lit' : 'base-color');
  return mode & Mode.blended ? { format, blend: { color: OVER, alpha: OVER } } : { format };
}

function cullModeOf(mesh: MeshKind, mode: number): 'none' | 'front' | 'back' {
  if (mode & Mode.backFaces) return 'front';
  return mode & Mode.shadow || (mesh.doubleSided && !(mode & Mode.blended)) ? 'none' : 'back';
}

function variantOf(mesh: MeshKind, deform: Deform, mode: number): MeshVariant {
  const viewShading = mode & Mode.lit ? (mesh.isLit ? 'lit' : 'unlit') : 'encoded';
  return {
    shading: mode & Mode.shadow ? 'depth' : mode & Mode.pick ? 'pick' : viewShading,
    // Passes that write depth draw only what is opaque enough of a blended surface.
    isMasked: mesh.alphaMode !== 'opaque' && !(mode & Mode.blended),
    deform,
    lighting: mode >> LIGHTING_SHIFT,
    hasImage: (mode & Mode.image) !== 0,
  };
}

const { VERTEX, FRAGMENT, COMPUTE } = ShaderStage;

const FRAME_ENTRIES = [
  { binding: FrameBinding.frame, visibility: VERTEX | FRAGMENT, buffer: {} },
  { binding: FrameBinding.rowSlots, visibility: VERTEX, buffer: { type: 'read-only-storage' } },
  { binding: FrameBinding.view, visibility: VERTEX | FRAGMENT, buffer: {} },
] as const;

export class Pipelines {
  /** The frame's uniforms alone. */
  readonly frameLayout: BindGroupLayoutHandle;
  readonly gatherLayout: BindGroupLayoutHandle;
  /** Whether any mesh has had a material other than the standard one. */
  hasUsersCode = false;
  /** Whether any has let light through. */
  hasGlass = false;
  /** Whether this frame only has them compiled, which a software device does at a pipeline's first draw. */
  isWarmingUp = false;

  private readonly layouts: SharedLayouts;
  private readonly owned: Owned;
  /** By their WGSL. */
  private readonly shaders = new Map<string, ShaderHandle>();
  private readonly kindsByKey = new Map<string, MeshKind>();
  private readonly kinds: MeshKind[] = [];
  private readonly computePipelines = new Map<string, ComputePipelineHandle>();
  private readonly meshPipelines = new Map<number, RenderPipelineHandle>();
  private readonly floors = memoize((_wgsl: string): Partial<Record<1 | 4, RenderPipelineHandle>> => ({}));

  constructor(layouts: SharedLayouts, owned: Owned) {
    this.layouts = layouts;
    this.owned = owned;
    this.frameLayout = owned.keep(
      device.createBindGroupLayout({ label: 'scene frame', entries: FRAME_ENTRIES }),
    );
    this.gatherLayout = owned.keep(
      createBufferLayout('scene gather', COMPUTE, 'uniform', 'read', 'read', 'write'),
    );
  }

  kindOf(kind: Omit<MeshKind, 'id'>): MeshKind {
    const { program, isLit, alphaMode, doubleSided, topology, attributes } = kind;
    const key = [program.id, isLit, alphaMode, doubleSided, topology, attributes].join();
    let known = this.kindsByKey.get(key);
    if (known === undefined) {
      known = { ...kind, id: this.kinds.length };
      this.hasUsersCode ||= program.code.isOptional;
      this.hasGlass ||= isGlass(known);
      this.kinds.push(known);
      this.kindsByKey.set(key, known);
    }
    return known;
  }

  /** A *state* is a kind of mesh, deformed in one way. All are below `stateCount`. */
  stateOf({ id }: MeshKind, deform: Deform): number {
    return id * DEFORMS.length + DEFORMS.indexOf(deform);
  }

  get stateCount(): number {
    return this.kinds.length * DEFORMS.length;
  }

  drawsTwice(state: number): boolean {
    return drawsTwice(this.kinds[Math.floor(state / DEFORMS.length)]);
  }

  isGlass(state: number): boolean {
    return isGlass(this.kinds[Math.floor(state / DEFORMS.length)]);
  }

  /** Glass waits for the backdrop, and by then all else that is opaque has been drawn. */
  isDrawn(state: number, mode: number): boolean {
    if (!(mode & Mode.lit)) return true;
    return mode & Mode.backdrop ? (mode & Mode.blended) !== 0 || this.isGlass(state) : !this.isGlass(state);
  }

  frameLayoutFor(mode: number): BindGroupLayoutHandle {
    return mode & Mode.lit ? this.litFrameLayouts(mode & (Mode.image | Mode.backdrop)) : this.frameLayout;
  }

  forState(state: number, mode: number): RenderPipelineHandle {
    const key = state * Mode.count + mode;
    let pipeline = this.meshPipelines.get(key);
    if (pipeline === undefined) {
      const mesh = this.kinds[Math.floor(state / DEFORMS.length)];
      pipeline = this.owned.keep(this.createForMesh(mesh, DEFORMS[state % DEFORMS.length], mode));
      this.meshPipelines.set(key, pipeline);
    }
    return pipeline;
  }

  /** `own` is the layout of the shader's second group, if it has one. */
  forFloor(wgsl: string, samples: 1 | 4, own?: BindGroupLayoutHandle): RenderPipelineHandle {
    const made = this.floors(wgsl);
    made[samples] ??= this.owned.keep(
      device.createRenderPipeline({
        label: 'floor',
        layout: [this.frameLayoutFor(Mode.lit), ...(own ? [own] : [])],
        vertex: this.stage('floor', wgsl, 'vertex'),
        fragment: { ...this.stage('floor', wgsl, 'fragment'), targets: [targetOf(Mode.lit | Mode.blended)] },
        primitive: { topology: 'triangle-strip', cullMode: 'back' },
        depthStencil: { format: DEPTH_FORMAT, depthWriteEnabled: false, depthCompare: 'greater' },
        multisample: { count: samples },
      }),
    );
    return made[samples];
  }

  /** The compute pipeline of a shader. Each shader is always given the same layouts. */
  forCompute(name: string, wgsl: string, layout: readonly BindGroupLayoutHandle[]): ComputePipelineHandle {
    let pipeline = this.computePipelines.get(name);
    if (pipeline === undefined) {
      const compute = this.stage(name, wgsl, 'compute');
      pipeline = this.owned.keep(device.createComputePipeline({ label: name, layout, compute }));
      this.computePipelines.set(name, pipeline);
    }
    return pipeline;
  }

  /** Our shaders name their entry points after the stage. */
  stage(label: string, wgsl: string, stage: 'vertex' | 'fragment' | 'compute') {
    let module = this.shaders.get(wgsl);
    if (module === undefined) {
      module = this.owned.keep(createShader(label, wgsl));
      this.shaders.set(wgsl, module);
    }
    return { module, entryPoint: `${stage}Main` };
  }

  private readonly litFrameLayouts = memoize((mode: number) => {
    const entries = [
      ...FRAME_ENTRIES,
      { binding: FrameBinding.shadowMap, visibility: FRAGMENT, texture: { sampleType: 'depth' } },
      { binding: FrameBinding.shadowSampler, visibility: FRAGMENT, sampler: { type: 'comparison' } },
      { binding: FrameBinding.lights, visibility: FRAGMENT, buffer: { type: 'read-only-storage' } },
      { binding: FrameBinding.clusters, visibility: FRAGMENT, buffer: { type: 'read-only-storage' } },
      ...(mode & Mode.image ? textureEntries(FrameBinding.environment, FRAGMENT) : []),
      ...(mode & Mode.backdrop ? textureEntries(FrameBinding.backdrop, FRAGMENT) : []),
    ] as const;
    return this.owned.keep(device.createBindGroupLayout({ label: 'scene lit frame', entries }));
  });

  private createForMesh(mesh: MeshKind, deform: Deform, mode: number): RenderPipelineHandle {
    const { code, layout: materialLayout } = mesh.program;
    const variant = variantOf(mesh, deform, mode);
    const label = `${code.name}, ${variant.shading}`;
    const fragment = fragmentWgsl(code, variant);
    const usesOnlyPosition = fragment === undefined && code.vertex.length === 0;
    const isShadow = (mode & Mode.shadow) !== 0;
    const isBlended = (mode & Mode.blended) !== 0;
    const layout = [this.frameLayoutFor(mode), materialLayout];
    return device.createRenderPipeline({
      label,
      optional: code.isOptional,
      layout:
        deform === 'none'
          ? layout
          : [...layout, deform === 'cache' ? this.layouts.cache : this.layouts.deform],
      vertex: {
        ...this.stage(label, vertexWgsl(code, variant), 'vertex'),
        buffers: (usesOnlyPosition ? positionLayouts : vertexLayouts)(mesh.attributes, deform !== 'none'),
      },
      fragment:
        fragment === undefined
          ? undefined
          : { ...this.stage(label, fragment, 'fragment'), targets: isShadow ? [] : [targetOf(mode)] },
      primitive: {
        topology: mesh.topology,
        frontFace: mode & Mode.mirrored ? 'cw' : 'ccw',
        cullMode: cullModeOf(mesh, mode),
      },
      depthStencil: isShadow
        ? { format: SHADOW_FORMAT, depthWriteEnabled: true, depthCompare: 'greater' }
        : { format: DEPTH_FORMAT, depthWriteEnabled: !isBlended, depthCompare: 'greater-equal' },
      multisample: { count: mode & Mode.multisampled ? 4 : 1 },
    });
  }
}
