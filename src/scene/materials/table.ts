import { enqueue, requireSyncPoint } from '../../core.js';
import { refuse } from '../game/checks.js';
import type { Instance } from '../instance-api.js';
import { assignMaterials } from './commands.js';
import type { MaterialLibrary } from './library.js';
import { AddedMaterial, type MaterialUser } from './material.js';

export function checkMaterial(library: MaterialLibrary, material: unknown): AddedMaterial {
  if (!(material instanceof AddedMaterial) || material.library !== library)
    return refuse(
      'a material',
      material,
      "what this scene's `addMaterial` returned, or one of a model's `materials`",
    );
  material.checkLive();
  return material;
}

/** The materials that one model or component is drawn with, by the indices that its meshes have. */
export class MaterialTable implements MaterialUser {
  materials: readonly AddedMaterial[];
  readonly slotOf: (instance: Instance) => number | undefined;
  private readonly scene: number;
  private readonly model: number;

  constructor(
    scene: number,
    model: number,
    materials: readonly AddedMaterial[],
    slotOf: MaterialUser['slotOf'] = () => undefined,
  ) {
    this.scene = scene;
    this.model = model;
    this.materials = materials;
    this.slotOf = slotOf;
    for (const material of materials) material.addUser(this);
  }

  get ids(): Int32Array {
    return this.idsOf(this.materials);
  }

  reassign(material: AddedMaterial): void {
    const { materials } = this;
    const first = materials.indexOf(material);
    this.send(first, materials.slice(first, materials.lastIndexOf(material) + 1));
  }

  assign(materials: readonly AddedMaterial[]): void {
    this.send(0, materials);
    this.hold(materials);
  }

  /** For an instance that is gone, so that the next in its slot starts afresh. */
  clearSlot(slot: number): void {
    for (const material of this.materials) material.clearSlot(this, slot);
  }

  /** Call it after the render thread was told to remove the model. */
  release(): void {
    this.hold([]);
  }

  private send(first: number, materials: readonly AddedMaterial[]): void {
    requireSyncPoint('setMaterial()');
    enqueue(assignMaterials, {
      scene: this.scene,
      model: this.model,
      first,
      materials: this.idsOf(materials),
    });
  }

  private idsOf(materials: readonly AddedMaterial[]): Int32Array {
    return Int32Array.from(materials, (material) => material.idFor(this));
  }

  private hold(materials: readonly AddedMaterial[]): void {
    const kept = new Set(materials);
    for (const material of kept) material.addUser(this);
    for (const material of this.materials) if (!kept.has(material)) material.removeUser(this);
    this.materials = materials;
  }
}
