// A view's passes on the render thread. Each runs a graph of its own, inside one pass of the scene's graph, so whatever
// it throws ends only that run.
import type { ImmediateList, SamplerHandle, TextureHandle } from '../../core.js';
import { type GraphBuilder, type PassResources, RenderGraph } from '../../render-graph/index.js';
import type { PassPoint } from './api.js';
import { BuiltFrame, type Targets, type ViewState } from './frame.js';
import type { FullScreen } from './full-screen.js';

/** What the render thread needs of a definition. */
export interface PassCode {
  readonly name: string;
  readonly at: PassPoint;
  readonly textures: readonly string[];
  init(): unknown;
  build(frame: BuiltFrame, values: Record<string, unknown>, state: unknown): void;
  release(state: unknown): void;
}

/** A texture parameter as it is sent. Its texture is 0 for none. */
export interface SentTexture {
  readonly texture: TextureHandle;
  readonly sampler: SamplerHandle;
}

export class PassProxy {
  readonly code: PassCode;
  readonly values: Record<string, unknown> = {};
  isEnabled = true;
  private readonly graph = new RenderGraph();
  private made: { readonly state: unknown } | undefined;

  constructor(code: PassCode) {
    this.code = code;
  }

  run(
    immediate: ImmediateList,
    fullScreen: FullScreen,
    view: ViewState,
    targets: Targets<TextureHandle> | undefined,
  ): void {
    const { code } = this;
    try {
      this.made ??= { state: code.init() };
      const { state } = this.made;
      this.graph.run(immediate, (builder) => {
        const frame = new BuiltFrame(code, builder, fullScreen, view, targets);
        const values = { ...this.values };
        for (const name of code.textures) {
          const sent = values[name] as SentTexture | undefined;
          values[name] = sent?.texture ? frame.importParameter(sent) : null;
        }
        code.build(frame, values, state);
      });
    } catch (error) {
      immediate.discardPass(error);
    }
  }

  release(): void {
    this.graph.release();
    if (this.made) this.code.release(this.made.state);
  }
}

function handlesOf(targets: Targets, resources: PassResources): Targets<TextureHandle> {
  const { color, depth, light } = targets;
  const handles = {
    color: resources.texture(color),
    depth: resources.texture(depth),
    light: light && resources.texture(light),
  };
  return { ...targets, ...handles };
}

export class PassProxies {
  /** By their ids, in the order that they were added. */
  readonly passes = new Map<number, PassProxy>();
  private readonly fullScreen: FullScreen;

  constructor(fullScreen: FullScreen) {
    this.fullScreen = fullScreen;
  }

  has(point: PassPoint): boolean {
    for (const { code, isEnabled } of this.passes.values()) if (isEnabled && code.at === point) return true;
    return false;
  }

  addTo(builder: GraphBuilder, point: PassPoint, view: ViewState, targets: Targets | undefined): void {
    for (const pass of this.passes.values()) {
      if (!pass.isEnabled || pass.code.at !== point) continue;
      const textures = [targets?.color, targets?.depth, targets?.light].filter(
        (texture) => texture !== undefined,
      );
      builder.addPass({
        label: pass.code.name,
        reads: textures,
        writes: textures,
        sideEffect: true,
        record: (immediate, resources) =>
          pass.run(immediate, this.fullScreen, view, targets && handlesOf(targets, resources)),
      });
    }
  }

  remove(id: number): void {
    const pass = this.passes.get(id);
    this.passes.delete(id);
    pass?.release();
  }
}
