// Makes each pipeline of a scene when it is first needed.
import {
  type BindGroupLayoutHandle,
  type ColorTarget,
  type ComputePipelineHandle,
  device,
  type RenderPipelineHandle,
  ShaderStage,
  type TextureFormat,
} from '../../core.js';
import { memoize } from '../../model/index.js';
import type { Owned } from '../owned.js';
import { createShader, entryPointOf } from '../shaders/load.js';
import {
  DEFORMS,
  type Deform,
  fragmentName,
  hasFragment,
  type MeshVariant,
  mapsFor,
  vertexName,
} from '../shaders/mesh.js';
import type { Frame } from './frame.js';
import { createBufferLayout, type SharedLayouts, vertexLayouts } from './layouts.js';
import { drawsTwice, type Mesh, type ProxyMesh } from './proxies.js';

export const DEPTH_FORMAT = 'depth32float';
export const SHADOW_FORMAT = 'depth16unorm';
export const PICTURE_FORMAT = 'rgba8unorm';

/** The base colour view is encoded as it is drawn, and so blends as a web canvas does. */
export function colorFormatOf(view: Frame['view']): TextureFormat {
  return view === 'lit' ? 'rgba16float' : PICTURE_FORMAT;
}

/** What a pipeline depends on besides its mesh, as bits. */
export const Mode = {
  shadow: 1,
  lit: 2,
  multisampled: 4,
  lights: 8,
  mirrored: 16,
  blended: 32,
  /** A blended mesh with two sides is drawn twice, its back faces first. */
  backFaces: 64,
  count: 128,
} as const;

const OVER = { srcFactor: 'one', dstFactor: 'one-minus-src-alpha' } as const;

function targetOf(mode: number): ColorTarget {
  const format = colorFormatOf(mode & Mode.lit ? 'lit' : 'base-color');
  return mode & Mode.blended ? { format, blend: { color: OVER, alpha: OVER } } : { format };
}

function cullModeOf(mesh: Mesh, mode: number): 'none' | 'front' | 'back' {
  if (mode & Mode.backFaces) return 'front';
  return mode & Mode.shadow || (mesh.doubleSided && !(mode & Mode.blended)) ? 'none' : 'back';
}

function variantOf(mesh: Mesh, deform: Deform, mode: number): MeshVariant {
  const viewShading = mode & Mode.lit ? (mesh.isLit ? 'lit' : 'unlit') : 'encoded';
  const shading = mode & Mode.shadow ? 'depth' : viewShading;
  // Passes that write depth draw only what is opaque enough of a blended surface.
  const isMasked = mesh.alphaMode !== 'opaque' && !(mode & Mode.blended);
  const maps = mapsFor(shading, mesh.maps, isMasked);
  return {
    shading,
    maps,
    isMasked,
    deform,
    hasLights: (mode & Mode.lights) !== 0,
  };
}

export class Pipelines {
  /** The frame's uniforms alone, and with the shadow map. */
  readonly frameLayout: BindGroupLayoutHandle;
  readonly litFrameLayout: BindGroupLayoutHandle;
  readonly sceneColorLayout: BindGroupLayoutHandle;
  readonly gatherLayout: BindGroupLayoutHandle;
  private readonly shader = memoize((name: string) => this.owned.keep(createShader(name)));

  private readonly layouts: SharedLayouts;
  private readonly owned: Owned;
  private readonly kinds = new Map<string, number>();
  /** A mesh of each kind. */
  private readonly examples: Mesh[] = [];
  private readonly computePipelines = new Map<string, ComputePipelineHandle>();
  private readonly meshPipelines = new Map<number, RenderPipelineHandle>();

  constructor(layouts: SharedLayouts, owned: Owned) {
    this.layouts = layouts;
    this.owned = owned;
    const { VERTEX, FRAGMENT, COMPUTE } = ShaderStage;
    const uniforms = { binding: 0, visibility: VERTEX | FRAGMENT, buffer: {} };
    this.frameLayout = owned.keep(
      device.createBindGroupLayout({ label: 'scene frame', entries: [uniforms] }),
    );
    this.litFrameLayout = owned.keep(
      device.createBindGroupLayout({
        label: 'scene lit frame',
        entries: [
          uniforms,
          { binding: 1, visibility: FRAGMENT, texture: { sampleType: 'depth' } },
          { binding: 2, visibility: FRAGMENT, sampler: { type: 'comparison' } },
        ],
      }),
    );
    this.sceneColorLayout = owned.keep(
      device.createBindGroupLayout({
        label: 'scene color',
        entries: [{ binding: 0, visibility: FRAGMENT, texture: {} }],
      }),
    );
    this.gatherLayout = owned.keep(
      createBufferLayout('scene gather', COMPUTE, 'uniform', 'read', 'read', 'write'),
    );
  }

  /** A small number that is the same for meshes which can share their pipelines. */
  kindOf(mesh: Mesh): number {
    const { isLit, maps, alphaMode, doubleSided, topology, attributes } = mesh;
    const key = [isLit, maps, alphaMode, doubleSided, topology, attributes].join();
    if (!this.kinds.has(key)) this.kinds.set(key, this.examples.push({ ...mesh }) - 1);
    return this.kinds.get(key) as number;
  }

  /** A *state* is a kind of mesh, deformed in one way. All are below `stateCount`. */
  stateOf({ kind }: ProxyMesh, deform: Deform): number {
    return kind * DEFORMS.length + DEFORMS.indexOf(deform);
  }

  get stateCount(): number {
    return this.examples.length * DEFORMS.length;
  }

  drawsTwice(state: number): boolean {
    return drawsTwice(this.examples[Math.floor(state / DEFORMS.length)]);
  }

  forState(state: number, mode: number): RenderPipelineHandle {
    const key = state * Mode.count + mode;
    let pipeline = this.meshPipelines.get(key);
    if (pipeline === undefined) {
      const mesh = this.examples[Math.floor(state / DEFORMS.length)];
      pipeline = this.owned.keep(this.createForMesh(mesh, DEFORMS[state % DEFORMS.length], mode));
      this.meshPipelines.set(key, pipeline);
    }
    return pipeline;
  }

  readonly forFloor = memoize((samples: 1 | 4) => {
    return this.owned.keep(
      device.createRenderPipeline({
        label: 'floor',
        layout: [this.litFrameLayout],
        vertex: this.stage('floor', 'vertex'),
        fragment: { ...this.stage('floor', 'fragment'), targets: [targetOf(Mode.lit | Mode.blended)] },
        primitive: { topology: 'triangle-strip', cullMode: 'back' },
        depthStencil: { format: DEPTH_FORMAT, depthWriteEnabled: false, depthCompare: 'greater' },
        multisample: { count: samples },
      }),
    );
  });

  /** The compute pipeline of a shader. Each shader is always given the same layouts. */
  forCompute(name: string, layout: readonly BindGroupLayoutHandle[]): ComputePipelineHandle {
    let pipeline = this.computePipelines.get(name);
    if (pipeline === undefined) {
      const compute = this.stage(name, 'compute');
      pipeline = this.owned.keep(device.createComputePipeline({ label: name, layout, compute }));
      this.computePipelines.set(name, pipeline);
    }
    return pipeline;
  }

  readonly forOutput = memoize((view: Frame['view']) => {
    const label = `${view} output`;
    return this.owned.keep(
      device.createRenderPipeline({
        label,
        layout: [this.frameLayout, this.sceneColorLayout],
        vertex: this.stage(label, 'vertex'),
        fragment: { ...this.stage(label, 'fragment'), targets: [{ format: PICTURE_FORMAT }] },
      }),
    );
  });

  private stage(shader: string, stage: 'vertex' | 'fragment' | 'compute') {
    return { module: this.shader(shader), entryPoint: entryPointOf(shader, stage) };
  }

  private createForMesh(mesh: Mesh, deform: Deform, mode: number): RenderPipelineHandle {
    const variant = variantOf(mesh, deform, mode);
    const isShadow = (mode & Mode.shadow) !== 0;
    const isBlended = (mode & Mode.blended) !== 0;
    const layout = [mode & Mode.lit ? this.litFrameLayout : this.frameLayout, this.layouts.material];
    return device.createRenderPipeline({
      label: fragmentName(variant),
      layout:
        deform === 'none'
          ? layout
          : [...layout, deform === 'cache' ? this.layouts.cache : this.layouts.deform],
      vertex: {
        ...this.stage(vertexName(variant), 'vertex'),
        buffers: vertexLayouts(mesh.attributes, deform !== 'none'),
      },
      fragment: hasFragment(variant)
        ? {
            ...this.stage(fragmentName(variant), 'fragment'),
            targets: isShadow ? [] : [targetOf(mode)],
          }
        : undefined,
      primitive: {
        topology: mesh.topology,
        frontFace: mode & Mode.mirrored ? 'cw' : 'ccw',
        cullMode: cullModeOf(mesh, mode),
      },
      depthStencil: isShadow
        ? { format: SHADOW_FORMAT, depthWriteEnabled: true, depthCompare: 'less' }
        : { format: DEPTH_FORMAT, depthWriteEnabled: !isBlended, depthCompare: 'greater-equal' },
      multisample: { count: mode & Mode.multisampled ? 4 : 1 },
    });
  }
}
