// The game thread's side of an emitter: it follows the source, and feeds the ParticleData pipe.
import {
  BufferUsage,
  createEvent,
  deferCleanup,
  device,
  enqueue,
  ShaderStage,
  syncScope,
  wait,
} from '../../core.js';
import type { Vector3 } from '../../model/index.js';
import { AFFINE, translationAffine } from '../affine.js';
import { Placement } from '../animation/poser.js';
import type { Emitter, EmitterOptions } from '../api.js';
import { findSurface, type Locate, locatorOf, type Surface } from '../game/anchors.js';
import { checkCount, checkVector } from '../game/checks.js';
import { anySourceKeys, emitterKeys, surfaceSourceKeys } from '../game/keys.js';
import { componentMaterial, MeshComponent } from '../game/mesh-component.js';
import type { Component, SceneContext } from '../game/scene-context.js';
import { Attribute } from '../geometry/attributes.js';
import type { Scatter } from '../geometry/scatter.js';
import { Owned } from '../owned.js';
import { createBufferLayout } from '../render/layouts.js';
import { defineAttachVertices } from '../render/row-vertices.js';
import { SkeletalMesh } from '../skeletal/pipe.js';
import { ParticleMotion } from './motion.js';
import { addEmitter, findSpawnPoints, removeEmitter } from './passes.js';
import { type EmitterRow, emitters, ParticleData, signalFence } from './pipe.js';
import { EmitterStruct, SAMPLE_WORDS } from './shaders.js';

const MAX_PARTICLES = 1_000_000;
const MAX_COLORS = 256;
const QUAD = [0, 1, 3, 0, 3, 2];

const litMaterial = componentMaterial({ roughness: 0.5, doubleSided: true });
const glowingMaterial = componentMaterial({ unlit: true, doubleSided: true });
const simulationLayout = (context: SceneContext) =>
  context.link.owned.keep(
    createBufferLayout('particles', ShaderStage.COMPUTE, 'uniform', 'read', 'write', 'write'),
  );
const attachVertices = defineAttachVertices(emitters.table);

/** The emitters that read a mesh in this frame. One sync of the SkeletalMesh pipe serves them all, and no other pipe stops. */
function meshReaders(context: SceneContext): EmitterRow[] {
  const rows: EmitterRow[] = [];
  context.afterComponents.push(() => {
    if (rows.length === 0) return;
    const args = { scene: context.id, rows: Int32Array.from(rows.splice(0)) };
    syncScope([SkeletalMesh], () => enqueue(findSpawnPoints, args));
  });
  return rows;
}

function samplesOf({ corners, weights }: Scatter): Uint32Array {
  const weightBits = new Uint32Array(weights.buffer);
  return new Uint32Array((weights.length / 2) * SAMPLE_WORDS).map((_, i) => {
    const particle = Math.floor(i / SAMPLE_WORDS);
    const word = i % SAMPLE_WORDS;
    return word < 3 ? corners[particle * 3 + word] : weightBits[particle * 2 + word - 3];
  });
}

function quadColors(count: number, colors: readonly Vector3[]): Float32Array {
  return new Float32Array(count * 16).map((_, i) => colors[(i >> 4) % colors.length][i & 3] ?? 1);
}

export class ParticleEmitter implements Emitter, Component {
  visible = true;

  private readonly context: SceneContext;
  private readonly motion: ParticleMotion;
  private readonly source: Surface | Locate;
  private readonly owned = new Owned();
  private readonly row: EmitterRow;
  private readonly meshComponent: MeshComponent;
  /** The source's latest transform and box. */
  private readonly sourcePlacement = new Float64Array(Placement.length);
  private readonly point = new Float64Array(3);

  constructor(context: SceneContext, options: EmitterOptions) {
    emitterKeys.check(options, 'addEmitter()');
    const { source, count = 200, colors = [[1, 1, 1]], glows = false } = options;
    checkCount('count', count, MAX_PARTICLES);
    checkCount('the number of colors', colors.length, MAX_COLORS);
    for (const color of colors) checkVector('a color', color);
    this.context = context;
    this.motion = new ParticleMotion(options);
    const isObject = typeof source === 'object' && source !== null && !('length' in source);
    const isSurface = isObject && 'surfaceOf' in source;
    if (isObject) (isSurface ? surfaceSourceKeys : anySourceKeys).check(source, 'source');
    this.source = isSurface
      ? findSurface(context, source.surfaceOf, source, count)
      : locatorOf(context, 'source', source);
    this.sourcePlacement.set(translationAffine([0, 0, 0]));
    this.followSource();

    const { owned } = this;
    const usage = BufferUsage.STORAGE;
    const layout = context.shared(simulationLayout);
    try {
      const spawnPoints = owned.keep(device.createBuffer({ label: 'spawn points', size: count * 16, usage }));
      const surface = typeof this.source === 'function' ? undefined : this.source;
      const mesh = surface && {
        model: surface.instance.model.id,
        mesh: surface.instance.model.partMeshes[surface.partIndex],
        slot: surface.instance.slot,
        count,
        samples: owned.keep(
          device.createBuffer({ label: 'spawn samples', usage, contents: samplesOf(surface.scatter) }),
        ),
        spawnPoints,
      };
      this.meshComponent = new MeshComponent(context, {
        name: 'particles',
        material: glows ? glowingMaterial : litMaterial,
        attributes: Attribute.color,
        indices: new Uint32Array(count * 6).map((_, i) => Math.floor(i / 6) * 4 + QUAD[i % 6]),
        surface: quadColors(count, colors),
        tint: [1, 1, 1],
        castsShadows: !glows,
      });
      this.row = emitters.init({ layout, spawnPoints, count });
      // Particles are simulated relative to where the source was at first, so 32 bits are enough anywhere.
      this.meshComponent.placement.set(translationAffine([...this.sourcePlacement.subarray(Placement.box)]));
      attachVertices(this.meshComponent, this.row);
      enqueue(addEmitter, { scene: context.id, row: this.row, layout, mesh });
    } catch (error) {
      owned.release();
      throw error;
    }
    context.components.add(this);
  }

  settled(): Promise<void> {
    this.context.checkOpen();
    const event = createEvent();
    ParticleData.enqueue(signalFence, { event });
    return wait(event);
  }

  send(): void {
    const { source, motion, sourcePlacement } = this;
    const { placement } = this.meshComponent;
    const readsMesh = typeof source !== 'function';
    if (readsMesh && source.instance.isRemoved) {
      this.remove();
      return;
    }
    // A hidden mesh is not skinned.
    const visible = this.visible && (!readsMesh || source.instance.showsNode(source.part.node));
    if (visible) {
      this.followSource();
      for (let i = 0; i < AFFINE; i++) {
        motion.data[EmitterStruct.at.source + i] = sourcePlacement[i] - (i % 4 === 3 ? placement[i] : 0);
      }
      for (let i = Placement.box; i < Placement.length; i++) placement[i] = sourcePlacement[i];
      motion.advance(this.context.time, placement, Placement.box);
      if (readsMesh) this.context.shared(meshReaders).push(this.row);
    } else {
      placement.fill(Number.NaN, Placement.box);
    }
    this.meshComponent.send();
    emitters.update(this.row, { isVisible: visible, data: motion.data });
  }

  remove(): void {
    if (!this.context.components.delete(this)) return;
    enqueue(removeEmitter, { scene: this.context.id, row: this.row });
    this.meshComponent.remove();
    emitters.release(this.row);
    deferCleanup(() => this.owned.release());
  }

  /** A point whose instance is gone stays where it was. */
  private followSource(): void {
    const { source, sourcePlacement, point } = this;
    if (typeof source !== 'function') {
      source.instance.pose().place(source.partIndex, sourcePlacement);
    } else if (source(point)) {
      for (let axis = 0; axis < 3; axis++)
        sourcePlacement[axis * 4 + 3] = sourcePlacement[Placement.box + axis] = point[axis];
    }
  }
}
