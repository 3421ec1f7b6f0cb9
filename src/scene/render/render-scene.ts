import { defineRenderState, type ImmediateList, type TextureHandle } from '../../core.js';
import type { GraphBuilder } from '../../render-graph/index.js';
import type { Frame } from './frame.js';
import type { SharedLayouts } from './layouts.js';
import { InstanceProxy, type Mesh, type ModelProxy, type PunctualLight, type RankedMesh } from './proxies.js';
import { Renderer } from './renderer.js';

/** The render thread's side of a kind of component that makes its vertices on the GPU. */
export interface RenderExtension {
  /** Runs before the scene's own passes, when every pipe has stopped. */
  addPasses(builder: GraphBuilder): void;
}

type ExtensionClass<Kind extends RenderExtension> = new (scene: RenderScene) => Kind;

const RANK_BITS = 28;
const MAPS_RANK = { none: 0, base: 1, all: 2 } as const;

/** The render thread's copy of a scene. Only commands reach it. */
export class RenderScene {
  readonly layouts: SharedLayouts;
  readonly renderer: Renderer;
  private readonly models = new Map<number, ModelProxy>();
  private readonly proxies: (InstanceProxy | undefined)[] = [];
  private readonly extensions = new Map<ExtensionClass<RenderExtension>, RenderExtension>();
  private meshesAdded = 0;
  private failure: { readonly thrown: unknown } | undefined;

  constructor(layouts: SharedLayouts) {
    this.layouts = layouts;
    this.renderer = new Renderer(layouts);
  }

  addModel(
    id: number,
    meshes: readonly Mesh[],
    parts: Int32Array,
    colors: Float32Array,
    lights: readonly PunctualLight[],
  ): void {
    const { pipelines } = this.renderer;
    // A model's meshes come grouped by material. Those that discard go last, where more of them is hidden.
    const ranked = meshes.map((mesh): RankedMesh => {
      const kind = mesh.alphaMode === 'opaque' ? MAPS_RANK[mesh.maps] : 3;
      const rank = (kind << RANK_BITS) | (this.meshesAdded++ % 2 ** RANK_BITS);
      return { ...mesh, state: pipelines.stateOf(mesh), rank };
    });
    this.models.set(id, {
      parts: Array.from(parts, (mesh) => ranked[mesh]),
      colors: colors.length > 0 ? colors.slice() : undefined,
      lights: lights.map((light) => ({ ...light, color: Array.from(light.color) })),
    });
  }

  removeModel(id: number): void {
    this.models.delete(id);
  }

  addProxy(id: number, model: number): void {
    while (this.proxies.length < id) this.proxies.push(undefined);
    this.proxies[id] = new InstanceProxy(this.models.get(model) as ModelProxy);
  }

  proxy(id: number): InstanceProxy {
    return this.proxies[id] as InstanceProxy;
  }

  removeProxy(id: number): void {
    const { proxies } = this;
    proxies[id] = undefined;
    while (proxies.length > 0 && proxies.at(-1) === undefined) proxies.pop();
  }

  /** This scene's one extension of that class. What it keeps in `renderer.owned` is released with the scene. */
  extension<Kind extends RenderExtension>(Class: ExtensionClass<Kind>): Kind {
    if (!this.extensions.has(Class)) this.extensions.set(Class, new Class(this));
    return this.extensions.get(Class) as Kind;
  }

  draw(immediate: ImmediateList, frame: Frame): TextureHandle {
    this.failure = undefined;
    try {
      return this.renderer.draw(immediate, this.proxies, frame, (builder) => {
        for (const extension of this.extensions.values()) extension.addPasses(builder);
      });
    } catch (thrown) {
      this.failure = { thrown };
      throw thrown;
    }
  }

  /** The picture of the latest draw. If that draw threw, this throws the same, since the texture has an older one. */
  get picture(): TextureHandle {
    if (this.failure) throw this.failure.thrown;
    return this.renderer.picture?.texture as TextureHandle;
  }
}

export const renderScenes = defineRenderState('scene.scenes', () => new Map<number, RenderScene>());

export function renderSceneOf(id: number): RenderScene {
  return renderScenes.get().get(id) as RenderScene;
}
