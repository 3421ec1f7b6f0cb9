// The game thread's side of a groom: it follows the instance, and chooses the level of detail.
import { deferCleanup, enqueue, heap } from '../../core.js';
import { pickVertices } from '../../model/index.js';
import { BOX, transformBox } from '../affine.js';
import { Placement } from '../animation/poser.js';
import type { Groom, GroomOptions } from '../api.js';
import { findSurface, type Surface } from '../game/anchors.js';
import { checkAtLeast, checkCount, checkPositive, checkVector } from '../game/checks.js';
import type { PlacedInstance } from '../game/instance.js';
import { groomKeys } from '../game/keys.js';
import { componentMaterial, MeshComponent } from '../game/mesh-component.js';
import type { Component, SceneContext } from '../game/scene-context.js';
import { Attribute } from '../geometry/attributes.js';
import { toStreams } from '../geometry/prepare.js';
import type { Instance } from '../instance-api.js';
import type { Frame } from '../render/frame.js';
import { defineAttachVertices } from '../render/row-vertices.js';
import { type SkinSource, storeSkinSource } from '../skeletal/source.js';
import { groomStrands, setGroomLevel } from './pipe.js';
import { LEVELS, SWAY_SECONDS, strandColors, strandIndices, strandsAt } from './strands.js';

const MAX_STRANDS = 100_000;
/** Strands that are shorter than this on the screen drop a level, and another at each halving. */
const FULL_DETAIL_PIXELS = 8;

const material = componentMaterial({ roughness: 0.55 });
const attachVertices = defineAttachVertices(groomStrands.table);
const viewed = new Float64Array(BOX);

/** The triangles under the strands, as a mesh of their own that is skinned and morphed like the whole. */
function storeRoots({ instance, part, scatter }: Surface): SkinSource {
  const { model, plainRig } = instance.model;
  const { primitive, origin } = part.geometry;
  const targets = primitive.targets.map(({ vertices, positions }) => ({ vertices, positions }));
  const bare = { ...primitive, normals: undefined, tangents: undefined, colors: undefined, uvs: [], targets };
  const geometry = toStreams(model, pickVertices(bare, scatter.corners), origin);
  const deformers = [{ index: 0, node: part.node, geometry, skin: part.deformer?.skin, output: 0 }];
  return storeSkinSource({ model, deformers }, plainRig);
}

export class StrandGroom implements Groom, Component {
  level = 0;

  private readonly context: SceneContext;
  private readonly instance: PlacedInstance;
  private readonly partIndex: number;
  private readonly node: number;
  private readonly strands: number;
  private readonly width: number;
  private readonly droop: number;
  private readonly roots: SkinSource;
  private readonly row: ReturnType<typeof groomStrands.init>;
  private readonly meshComponent: MeshComponent;
  /** Refilled for each frame. */
  private readonly update;

  constructor(context: SceneContext, instance: Instance, options: GroomOptions) {
    groomKeys.check(options, 'addGroom()');
    const {
      length,
      strands = 500,
      width = length / 12,
      color = [0.2, 0.1, 0.04],
      droop = 0.4,
      sway = 0.25,
    } = options;
    checkPositive('length', length);
    checkAtLeast('sway', sway, 0);
    const tint = checkVector('color', color);
    this.strands = checkCount('strands', strands, MAX_STRANDS);
    this.width = checkPositive('width', width);
    this.droop = checkAtLeast('droop', droop, 0);
    const surface = findSurface(context, instance, options, strands);
    this.context = context;
    this.instance = surface.instance;
    this.partIndex = surface.partIndex;
    this.node = surface.part.node;
    const deformation = new Float32Array(surface.instance.model.deformationLength);
    this.update = { deformation, count: strands, length, width, droop: new Float32Array(3), phase: 0 };
    this.meshComponent = new MeshComponent(context, {
      name: 'groom',
      material,
      attributes: Attribute.normal | Attribute.color,
      indices: strandIndices(0, strands),
      surface: strandColors(strands),
      tint,
      castsShadows: true,
    });
    try {
      this.roots = storeRoots(surface);
    } catch (error) {
      this.meshComponent.remove();
      throw error;
    }
    this.row = groomStrands.init({
      roots: this.roots.pack,
      scratchBytes: this.roots.scratchBytes,
      weights: surface.scatter.weights,
      sway,
    });
    attachVertices(this.meshComponent, this.row);
    context.components.add(this);
  }

  send(frame: Frame): void {
    const { instance, meshComponent, update, context, strands } = this;
    if (instance.isRemoved) {
      this.remove();
      return;
    }
    const { placement } = meshComponent;
    const poser = instance.pose();
    poser.place(this.partIndex, placement);
    poser.readDeformation(update.deformation);
    // The second row of the transform is the world's up as the mesh sees it.
    const scale = Math.hypot(placement[4], placement[5], placement[6]) || 1;
    const level = this.chooseLevel(frame, update.length * scale);
    if (level !== this.level)
      enqueue(setGroomLevel, { scene: context.id, model: meshComponent.model, level, strands });
    this.level = level;
    update.count = strandsAt(level, strands);
    // Fewer strands are wider, to cover as much.
    update.width = this.width * 1.6 ** level;
    update.phase = (((Math.round(context.time * 1e6) / 1e6 / SWAY_SECONDS) % 1) + 1) % 1;
    for (let axis = 0; axis < 3; axis++) {
      update.droop[axis] = (-this.droop * placement[4 + axis]) / scale;
      const stretch = Math.hypot(placement[axis * 4], placement[axis * 4 + 1], placement[axis * 4 + 2]);
      placement[Placement.box + 3 + axis] += (update.length + update.width) * stretch;
    }
    if (!instance.showsNode(this.node)) placement.fill(Number.NaN, Placement.box);
    meshComponent.send(instance.layerMask);
    groomStrands.update(this.row, update);
  }

  remove(): void {
    if (!this.context.components.delete(this)) return;
    this.meshComponent.remove();
    groomStrands.release(this.row);
    deferCleanup(() => heap.free(this.roots.pack));
  }

  private chooseLevel({ camera, height }: Frame, length: number): number {
    transformBox(viewed, 0, camera.viewFromWorld, 0, this.meshComponent.placement, Placement.box);
    const nearest = Math.max(-viewed[2] - viewed[5], 0);
    const pixels = (length * height) / 2 / (camera.halfHeight + camera.slope * nearest);
    return Math.min(Math.max(Math.ceil(Math.log2(FULL_DETAIL_PIXELS / pixels)), 0), LEVELS - 1);
  }
}
