// A mesh from arrays is a model of one part. It is added with a single point, and then gets its own buffer and box.
import { heap, KnownKeys } from '../../core.js';
import { type Bounds, boundsOf, DEFAULT_MATERIAL, type Model, NO_PARENT } from '../../model/index.js';
import { refuse } from '../game/checks.js';
import type { SceneContext } from '../game/scene-context.js';
import { AddedModel } from '../game/scene-model.js';
import { type PreparedModel, toStreams } from '../geometry/prepare.js';
import { LocalBox } from '../kernels/layouts.js';
import { checkDefinition } from '../materials/material.js';
import { standardMaterial } from '../materials/standard.js';
import { checkMaterial } from '../materials/table.js';
import { SkeletalMesh } from '../skeletal/pipe.js';
import type { MeshArrays, MeshOptions, SceneMesh } from './api.js';
import { StoredArrays } from './arrays.js';
import { MeshBuffer } from './buffer.js';
import { checkFloats, TOPOLOGIES } from './check.js';
import { setRigBox, writeRigBox } from './commands.js';

const arrayRules = { positions: true, indices: true, normals: true, uvs: true, colors: true } as const;
const arrayKeys = new KnownKeys<MeshArrays>(arrayRules);
const meshKeys = new KnownKeys<MeshOptions>({
  ...arrayRules,
  name: true,
  topology: TOPOLOGIES,
  material: true,
});

const MATERIAL = { ...DEFAULT_MATERIAL, metallic: 0, roughness: 0.8 };
const POINT = new StoredArrays('point', 'point-list');
POINT.update({ positions: [0, 0, 0] });

function modelOf(name: string, arrays: StoredArrays, bounds: Bounds): Model {
  const { topology, vertexCount, positions, indices, normals, uvs, colors } = arrays;
  const primitive = {
    ...{ topology, vertexCount, positions, indices, normals, colors, bounds },
    ...{ material: 0, uvs, jointSets: [], targets: [] },
  };
  return {
    name,
    nodes: [
      { name, parent: NO_PARENT, translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1], mesh: 0 },
    ],
    meshes: [{ name, primitives: [primitive] }],
    materials: [MATERIAL],
    ...{ images: [], skins: [], clips: [], lights: [], cameras: [], warnings: [] },
  };
}

export class AddedMesh extends AddedModel implements SceneMesh {
  private readonly arrays: StoredArrays;
  private readonly buffer: MeshBuffer;
  /** A `LocalBox`. Without vertices it is not a number, which hides the instances. */
  private readonly box = new Float32Array(LocalBox.length);

  constructor(context: SceneContext, options: MeshOptions, onRemove: (model: AddedModel) => void) {
    meshKeys.check(options, 'addMesh()');
    const { name = 'mesh', topology = 'triangle-list', material, positions } = options ?? {};
    if (typeof name !== 'string') refuse("a mesh's name", name, 'a string');
    if (positions === undefined) checkFloats('a mesh', 'positions', positions);
    if (material !== undefined) checkMaterial(context.library, material);
    const arrays = new StoredArrays(name, topology);
    arrays.update(options);
    super(
      context,
      modelOf(name, POINT, boundsOf(POINT.positions)),
      checkDefinition(standardMaterial),
      onRemove,
    );
    this.arrays = arrays;
    this.buffer = new MeshBuffer(context.id, this.id, name, arrays);
    try {
      // The pipe may be posing an earlier frame when the box changes, so it has a rig of its own.
      this.pageRig = heap.from(heap.view(this.rig.pack));
      this.packs.push(this.pageRig);
      if (material !== undefined) this.setMaterial(material);
      this.publish(boundsOf(arrays.positions));
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  update(given: Partial<MeshArrays>): void {
    this.checkLive();
    arrayKeys.check(given, 'update()');
    this.buffer.changed |= this.arrays.update(given);
    this.publish(
      given.positions ? boundsOf(this.arrays.positions) : this.model.meshes[0].primitives[0].bounds,
    );
  }

  /** Unlike a loaded model's, its positions are never moved to their middle. */
  override get prepared(): PreparedModel {
    const { model } = this;
    const geometry = toStreams(model, model.meshes[0].primitives[0], [0, 0, 0]);
    const parts = [{ node: 0, geometry, copy: undefined, deformer: undefined }];
    return { model, parts, deformers: [], deformedFloats: 0, skinOrigin: [0, 0, 0], lightNodes: [] };
  }

  override remove(): void {
    if (this.isRemoved) return;
    super.remove();
    this.context.library.forget(this.buffer);
    this.buffer.release();
  }

  private publish(bounds: Bounds): void {
    const { box } = this;
    const { min, max } = bounds;
    this.model = modelOf(this.name, this.arrays, bounds);
    this.context.library.markChanged(this.buffer);
    const old = box.slice();
    for (let axis = 0; axis < 3; axis++) {
      box[LocalBox.center + axis] = (min[axis] + max[axis]) / 2;
      box[LocalBox.extent + axis] = max[axis] - (min[axis] + max[axis]) / 2;
    }
    if (box.every((value, i) => Object.is(value, old[i]))) return;
    writeRigBox(this.rig.pack, box);
    SkeletalMesh.enqueue(setRigBox, { rig: this.pageRig, box });
    this.store.moveAll();
  }
}
