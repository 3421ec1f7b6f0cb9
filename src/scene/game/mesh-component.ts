import { type BufferHandle, BufferUsage, deferCleanup, device, enqueue } from '../../core.js';
import { DEFAULT_MATERIAL, type ModelMaterial, type Vector3 } from '../../model/index.js';
import { Placement } from '../animation/poser.js';
import { addModel, addProxy, removeModel, removeProxy } from '../render/commands.js';
import { type Mesh, ProxyState, placementOf } from '../render/proxies.js';
import { type DeviceMaterial, materialUploader } from './materials.js';
import type { SceneContext } from './scene-context.js';

/** A white material that all mesh components of a kind share, for `SceneContext.shared`. Each tints it. */
export function componentMaterial(
  name: string,
  material: Partial<ModelMaterial>,
): (context: SceneContext) => DeviceMaterial {
  const materials = [{ ...DEFAULT_MATERIAL, name, metallic: 0, ...material }];
  return ({ layouts, owned }) =>
    materialUploader({ name, materials, images: [] }, layouts.material, owned)(0);
}

const NO_COLORS = new Float32Array(0);

export interface MeshComponentOptions {
  readonly name: string;
  readonly material: (context: SceneContext) => DeviceMaterial;
  readonly attributes: number;
  /** Of triangles. */
  readonly indices: Uint32Array;
  readonly surface?: Float32Array;
  readonly tint: Vector3;
  readonly castsShadows: boolean;
}

/** The drawn mesh of a cable, groom or emitter: its indices, material and proxy. Its owner supplies the vertices. */
export class MeshComponent {
  readonly proxy: number;
  /** Starts with the indices. */
  readonly buffer: BufferHandle;
  /** The mesh's transform and box. Fill it, and then call `send`. */
  readonly placement = new Float64Array(Placement.length);

  private readonly context: SceneContext;
  private readonly model: number;
  private readonly tintAndShadowFlag: readonly number[];

  constructor(
    context: SceneContext,
    { name, material, attributes, indices, surface, tint, castsShadows }: MeshComponentOptions,
  ) {
    const contents = new Uint32Array(indices.length + (surface?.length ?? 0));
    contents.set(indices);
    if (surface) new Float32Array(contents.buffer).set(surface, indices.length);
    const deviceMaterial = context.shared(material);
    const usage = BufferUsage.INDEX | BufferUsage.VERTEX | BufferUsage.COPY_DST;
    this.buffer = device.createBuffer({ label: `${name} indices`, usage, contents });
    this.context = context;
    this.tintAndShadowFlag = [...tint, Number(castsShadows)];
    this.model = context.modelIds.take();
    this.proxy = context.proxyIds.take();
    const mesh: Mesh = {
      ...deviceMaterial,
      topology: 'triangle-list',
      attributes,
      buffer: this.buffer,
      shapeOffset: 0,
      surfaceOffset: indices.byteLength,
      indexOffset: 0,
      indexFormat: 'uint32',
      indexCount: indices.length,
      shape: 'own',
      deformer: 0,
    };
    enqueue(addModel, {
      scene: context.id,
      model: this.model,
      meshes: [mesh],
      parts: Int32Array.of(0),
      colors: NO_COLORS,
      lights: [],
    });
    enqueue(addProxy, { scene: context.id, proxy: this.proxy, model: this.model });
  }

  send(): void {
    const { updates } = this.context;
    const at = updates.reserve(this.proxy, 0, placementOf(1));
    updates.values.set(this.tintAndShadowFlag, at + ProxyState.tint);
    updates.values.set(this.placement, at + placementOf(0));
  }

  remove(): void {
    const { context, proxy, model, buffer } = this;
    enqueue(removeProxy, { scene: context.id, proxy });
    enqueue(removeModel, { scene: context.id, model });
    context.proxyIds.giveBack(proxy);
    context.modelIds.giveBack(model);
    deferCleanup(() => device.release(buffer));
  }
}
