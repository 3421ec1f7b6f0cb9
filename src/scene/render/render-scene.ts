import { defineRenderState, type ImmediateList, type Readback, type TextureHandle } from '../../core.js';
import type { GraphBuilder } from '../../render-graph/index.js';
import { MaterialProxies } from '../materials/proxies.js';
import { isRefused } from '../owned.js';
import { Records } from '../records.js';
import { addSkinPass, type ComputedPages } from '../skeletal/gpu-pass.js';
import { type InstancePage, isPageRefused } from '../skeletal/pages.js';
import { askForRenewal, markLost, throwIfLost } from '../skeletal/pipe.js';
import { type Rows, type SceneRows, sceneRows } from '../skeletal/rows.js';
import { skinningWgsl } from '../skeletal/shaders.js';
import { carriedLights, LightValues } from './carried-lights.js';
import type { Frame, ViewRequest } from './frame.js';
import type { SharedLayouts } from './layouts.js';
import type { CarriedLight, Mesh, MeshRun, ModelProxy, PageProxy, ProxyMesh, VariedMesh } from './proxies.js';
import { Renderer } from './renderer.js';

/** State that components keep with a scene on the render thread. */
export interface RenderExtension {
  /** Runs before each draw, when every pipe has stopped. */
  prepare?(immediate: ImmediateList): void;
}

type ExtensionClass<Kind> = new (scene: RenderScene) => Kind;

/** The render thread's copy of a scene. Only commands reach it. */
export class RenderScene {
  readonly layouts: SharedLayouts;
  readonly materials = new MaterialProxies();
  readonly renderer: Renderer;
  /** Set it when a model's meshes, materials or pages change. */
  isReshaped = true;
  /** The meshes whose index count alone has changed since the last draw. */
  readonly recounted = new Set<ProxyMesh>();

  private readonly rowsHandle: SceneRows;
  /** In the order that they were added. */
  private readonly models = new Map<number, ModelProxy>();
  private readonly modelsWithLights = new Set<ModelProxy>();
  private readonly computedPages: ComputedPages = new Map();
  private readonly deformedPages = new Set<InstancePage>();
  private readonly extensions = new Map<ExtensionClass<object>, RenderExtension>();
  private failure: { readonly thrown: unknown } | undefined;

  constructor(rows: SceneRows, layouts: SharedLayouts) {
    this.rowsHandle = rows;
    this.layouts = layouts;
    this.renderer = new Renderer(layouts, this.materials);
  }

  /** Only while the SkeletalMesh pipe is stopped. */
  get rows(): Rows {
    return sceneRows.table.get(this.rowsHandle);
  }

  /** `ranks` are those of the model's `DrawOrder`. */
  addModel(
    id: number,
    given: readonly Mesh[],
    varied: readonly VariedMesh[],
    materials: Int32Array,
    ranks: Int32Array,
    vertexCounts: Int32Array,
    lights: readonly CarriedLight[],
  ): void {
    const meshes = given.map((mesh) => ({ ...mesh, drawn: undefined }));
    const choicesOf = new Map(
      varied.map(({ mesh, choices }) => [mesh, Array.from(choices, (index) => meshes[index])]),
    );
    const runs: MeshRun[] = [];
    ranks.forEach((rank, first) => {
      if (rank !== ranks[first - 1])
        runs.push({ mesh: meshes[rank >> 1], choices: choicesOf.get(rank >> 1), first, count: 0 });
      runs[runs.length - 1].count++;
    });
    const model = {
      meshes,
      materials: materials.slice(),
      loadedMaterials: materials.slice(),
      runs,
      vertexCounts: [...vertexCounts],
      lights: lights.map((light) => ({ ...light, color: Array.from(light.color) })),
      lightValues: new Records(),
      lightWords: lights.reduce(
        (words, { animatedAt }) => Math.max(words, animatedAt + LightValues.length),
        0,
      ),
      variants: new Records(),
      pages: [],
    };
    this.models.set(id, model);
    if (lights.length > 0) this.modelsWithLights.add(model);
  }

  model(id: number): ModelProxy {
    return this.models.get(id) as ModelProxy;
  }

  removeModel(id: number): void {
    this.modelsWithLights.delete(this.model(id));
    this.models.delete(id);
    this.isReshaped = true;
  }

  addPage(id: number, page: PageProxy, isComputed = false): void {
    const { pages, vertexCounts } = this.model(id);
    pages.splice(pages.findLastIndex(({ slot }) => slot < page.slot) + 1, 0, page);
    if (vertexCounts.length > 0) this.deformedPages.add(page.handle as InstancePage);
    if (isComputed) this.computedPages.set(page.handle as InstancePage, vertexCounts);
    this.isReshaped = true;
  }

  removePage(id: number, handle: InstancePage): void {
    const { pages } = this.model(id);
    pages.splice(
      pages.findIndex((page) => page.handle === handle),
      1,
    );
    this.computedPages.delete(handle);
    this.deformedPages.delete(handle);
    this.isReshaped = true;
  }

  /** This scene's one extension of that class. What it keeps in `renderer.owned` is released with the scene. */
  extension<Kind extends object>(Class: ExtensionClass<Kind>): Kind {
    if (!this.extensions.has(Class)) this.extensions.set(Class, new Class(this));
    return this.extensions.get(Class) as Kind;
  }

  /** Brings the vertices that the GPU skins up to date. Only while the SkeletalMesh pipe is stopped. */
  addSkinPass(builder: GraphBuilder): void {
    addSkinPass(builder, this.computedPages, () =>
      this.renderer.pipelines.forCompute('skinning', skinningWgsl, [this.layouts.skinning]),
    );
  }

  /** `updates` is how many the game thread has sent to the rows. */
  draw(immediate: ImmediateList, requests: readonly ViewRequest[], updates: number, isWarmUp: boolean): void {
    const { renderer, rows } = this;
    renderer.pipelines.isWarmingUp = isWarmUp;
    this.failure = undefined;
    try {
      if (rows.updates !== updates) markLost(rows.loss);
      throwIfLost(rows.loss);
      if (this.keepsRefused(rows)) askForRenewal(rows.loss);
      for (const extension of this.extensions.values()) extension.prepare?.(immediate);
      this.buildBatches();
      const lights = (): ReturnType<typeof carriedLights> => carriedLights(this.modelsWithLights);
      renderer.draw(immediate, rows, requests, lights, (builder) => this.addSkinPass(builder));
    } catch (thrown) {
      this.failure = { thrown };
      renderer.invalidate();
      throw thrown;
    } finally {
      renderer.pipelines.isWarmingUp = false;
    }
    if (isWarmUp) renderer.invalidate();
  }

  /** A view's picture from the latest draw. If that draw threw, this throws the same, since the texture has an older one. */
  pictureOf(view: number): TextureHandle {
    if (this.failure) throw this.failure.thrown;
    return this.renderer.view(view).picture as TextureHandle;
  }

  /** Only while the pipes are stopped. */
  pick(immediate: ImmediateList, frame: Frame, x: number, y: number): Readback {
    if (this.failure) throw this.failure.thrown;
    throwIfLost(this.rows.loss);
    this.buildBatches();
    return this.renderer.picker.pick(immediate, this.rows, frame, x, y);
  }

  release(): void {
    this.renderer.release();
    this.materials.release();
  }

  private buildBatches(): void {
    if (this.isReshaped) this.renderer.batches.build(this.models.values());
    else for (const mesh of this.recounted) this.renderer.batches.recount(mesh);
    this.recounted.clear();
    this.isReshaped = false;
  }

  /** Nothing else would replace these, and each picture that needs one is spoilt until then. */
  private keepsRefused({ group }: Rows): boolean {
    for (const page of this.deformedPages) if (isPageRefused(page)) return true;
    return isRefused(group) || this.renderer.keepsRefused;
  }
}

export const renderScenes = defineRenderState('scene.scenes', () => new Map<number, RenderScene>());

export function renderSceneOf(id: number): RenderScene {
  return renderScenes.get().get(id) as RenderScene;
}
