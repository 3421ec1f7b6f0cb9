import { type BufferHandle, BufferUsage, deferCleanup, device, enqueue } from '../../core.js';
import type { Vector3 } from '../../model/index.js';
import { Placement } from '../animation/poser.js';
import type { MaterialOptions } from '../materials/api.js';
import { AddedMaterial } from '../materials/material.js';
import { standardMaterial } from '../materials/standard.js';
import { MaterialTable } from '../materials/table.js';
import { addModel, removeModel } from '../render/commands.js';
import type { Mesh } from '../render/proxies.js';
import type { ComponentRef } from '../render/row-vertices.js';
import type { SceneContext } from './scene-context.js';

/** A white material that all mesh components of a kind share, for `SceneContext.shared`. Each tints it. */
export function componentMaterial({
  roughness,
  ...options
}: MaterialOptions & { roughness?: number }): (context: SceneContext) => AddedMaterial {
  return ({ library }) => AddedMaterial.create(library, standardMaterial, { roughness }, options);
}

export interface MeshComponentOptions {
  readonly name: string;
  readonly material: (context: SceneContext) => AddedMaterial;
  readonly attributes: number;
  /** Of triangles. */
  readonly indices: Uint32Array;
  readonly surface?: Float32Array;
  readonly tint: Vector3;
  readonly castsShadows: boolean;
}

/** The drawn mesh of a cable, groom or emitter: its indices, material and row. Its owner supplies the vertices. */
export class MeshComponent implements ComponentRef {
  readonly scene: number;
  readonly model: number;
  readonly row: number;
  /** Starts with the indices. */
  readonly buffer: BufferHandle;
  /** The mesh's transform and box. Fill it, and then call `send`. */
  readonly placement = new Float64Array(Placement.length);

  private readonly context: SceneContext;
  private readonly materials: MaterialTable;
  private readonly tint: Vector3;
  private readonly castsShadows: boolean;

  constructor(
    context: SceneContext,
    { name, material, attributes, indices, surface, tint, castsShadows }: MeshComponentOptions,
  ) {
    const contents = new Uint32Array(indices.length + (surface?.length ?? 0));
    contents.set(indices);
    if (surface) new Float32Array(contents.buffer).set(surface, indices.length);
    const shared = context.shared(material);
    const usage = BufferUsage.INDEX | BufferUsage.VERTEX | BufferUsage.COPY_DST;
    this.row = context.link.takeRows(name, 1);
    try {
      this.buffer = device.createBuffer({ label: `${name} indices`, usage, contents });
    } catch (error) {
      context.link.rowRanges.giveBack(this.row, 1);
      throw error;
    }
    this.context = context;
    this.tint = [...tint];
    this.castsShadows = castsShadows;
    this.scene = context.id;
    this.model = context.modelIds.take();
    this.materials = new MaterialTable(context.id, this.model, [shared]);
    const mesh: Mesh = {
      material: 0,
      alphaMode: 'opaque',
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
      output: 0,
    };
    enqueue(addModel, {
      scene: context.id,
      model: this.model,
      meshes: [mesh],
      materials: this.materials.ids,
      ranks: Int32Array.of(0),
      vertexCounts: new Int32Array(0),
      lights: [],
    });
  }

  send(layers?: number): void {
    this.context.changes.place(this.row, this.placement, this.tint, this.castsShadows, layers);
  }

  remove(): void {
    const { context, model, buffer } = this;
    enqueue(removeModel, { scene: context.id, model });
    this.materials.release();
    context.link.giveRowsBack(this.row, 1);
    context.modelIds.giveBack(model);
    deferCleanup(() => device.release(buffer));
  }
}
