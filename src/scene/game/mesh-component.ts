import { type BufferHandle, BufferUsage, deferCleanup, device, enqueue } from '../../core.js';
import { DEFAULT_MATERIAL, type ModelMaterial, type Vector3 } from '../../model/model.js';
import { Placement } from '../animation/poser.js';
import { addModel, addProxy, removeModel, removeProxy } from '../render/commands.js';
import { type Mesh, ProxyState, placementOf } from '../render/proxies.js';
import { type DeviceMaterial, materialUploader } from './materials.js';
import type { Stage } from './stage.js';

/** A white material that all props of a kind share, for `Stage.shared`. Each prop tints it. */
export function propMaterial(
  name: string,
  material: Partial<ModelMaterial>,
): (stage: Stage) => DeviceMaterial {
  const materials = [{ ...DEFAULT_MATERIAL, name, metallic: 0, ...material }];
  return ({ layouts, owned }) =>
    materialUploader({ name, materials, images: [] }, layouts.material, owned)(0);
}

const NO_COLORS = new Float32Array(0);

export interface PropDescription {
  readonly name: string;
  readonly material: (stage: Stage) => DeviceMaterial;
  readonly attributes: number;
  /** Of triangles. */
  readonly indices: Uint32Array;
  readonly surface?: Float32Array;
  readonly tint: Vector3;
  readonly castsShadows: boolean;
}

/** One mesh in a scene, whose shape a component supplies. */
export class Prop {
  readonly proxy: number;
  /** Starts with the indices. */
  readonly buffer: BufferHandle;
  /** Fill it, and then call `send`. */
  readonly placement = new Float64Array(Placement.length);

  private readonly stage: Stage;
  private readonly model: number;
  private readonly look: readonly number[];

  constructor(
    stage: Stage,
    { name, material, attributes, indices, surface, tint, castsShadows }: PropDescription,
  ) {
    const contents = new Uint32Array(indices.length + (surface?.length ?? 0));
    contents.set(indices);
    if (surface) new Float32Array(contents.buffer).set(surface, indices.length);
    const deviceMaterial = stage.shared(material);
    const usage = BufferUsage.INDEX | BufferUsage.VERTEX | BufferUsage.COPY_DST;
    this.buffer = device.createBuffer({ label: `${name} indices`, usage, contents });
    this.stage = stage;
    this.look = [...tint, Number(castsShadows)];
    this.model = stage.modelIds.take();
    this.proxy = stage.proxyIds.take();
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
      scene: stage.id,
      model: this.model,
      meshes: [mesh],
      parts: Int32Array.of(0),
      colors: NO_COLORS,
      lamps: [],
    });
    enqueue(addProxy, { scene: stage.id, proxy: this.proxy, model: this.model });
  }

  send(): void {
    const { updates } = this.stage;
    const at = updates.reserve(this.proxy, 0, placementOf(1));
    updates.values.set(this.look, at + ProxyState.tint);
    updates.values.set(this.placement, at + placementOf(0));
  }

  remove(): void {
    const { stage, proxy, model, buffer } = this;
    enqueue(removeProxy, { scene: stage.id, proxy });
    enqueue(removeModel, { scene: stage.id, model });
    stage.proxyIds.giveBack(proxy);
    stage.modelIds.giveBack(model);
    deferCleanup(() => device.release(buffer));
  }
}
