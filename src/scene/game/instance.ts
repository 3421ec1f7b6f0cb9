import { enqueue, quote } from '../../core.js';
import { AFFINE, type Extent, matrixFromAffine, multiplyAffine } from '../affine.js';
import { NONE, type Rig } from '../animation/rig.js';
import type { ClipName, Instance, InstanceOptions, PlayOptions } from '../api.js';
import { addProxy, removeProxy } from '../render/commands.js';
import type { InstanceRef } from './changed-rows.js';
import { checkAtLeast, checkFinite, checkPartCount, stale } from './checks.js';
import { checkOptions, passesFastCheck } from './instance-options.js';
import { type InstanceRow, instanceTable, poseInstance, Skinned } from './instance-table.js';
import { playKeys } from './keys.js';
import { addPartBoxes, gamePoser } from './measure.js';
import type { AddedModel } from './scene-model.js';

const INITIAL: InstanceOptions = { rotation: [0, 0, 0, 1], scale: 1, tint: [1, 1, 1], castsShadows: true };

export class PlacedInstance implements Instance, InstanceRef {
  readonly model: AddedModel;
  readonly row: InstanceRow;
  readonly rowIndex: number;
  readonly nodeCount: number;
  readonly gatheredLength: number;
  isRemoved = false;

  constructor(model: AddedModel, options: InstanceOptions) {
    checkOptions(options);
    const { context, skinning } = model;
    checkPartCount(model.model, context.partCount + model.partDeformers.length);
    this.model = model;
    this.gatheredLength = skinning?.isOnGpu ? model.deformationLength : 0;
    this.row = instanceTable.allocate();
    this.rowIndex = instanceTable.indexOf(this.row);
    this.nodeCount = model.model.nodes.length;
    const proxy = context.proxyIds.take();
    const { columns } = instanceTable;
    const row = this.change(true);
    columns.proxy[row] = proxy;
    columns.rig[row] = model.rig;
    columns.clip[row] = NONE;
    this.set(INITIAL);
    this.set(options);
    model.instances.add(this);
    context.partCount += model.partDeformers.length;
    try {
      enqueue(addProxy, { scene: context.id, proxy, model: model.id });
      if (!skinning) return;
      columns.skinTarget[row] = skinning.attach(proxy);
      columns.skinned[row] = skinning.isOnGpu ? Skinned.onGpu : Skinned.onCpu;
      columns.skinnedVertices[row] = model.deformedVertices;
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  set(options: InstanceOptions): void {
    if (!passesFastCheck(options)) checkOptions(options);
    const { position, rotation, scale, tint, castsShadows } = options;
    const { columns } = instanceTable;
    const row = this.change(false);
    if (position) {
      columns.x[row] = position[0];
      columns.y[row] = position[1];
      columns.z[row] = position[2];
    }
    if (rotation) {
      const x = rotation[0];
      const y = rotation[1];
      const z = rotation[2];
      const w = rotation[3];
      const length = Math.sqrt(x * x + y * y + z * z + w * w);
      const rotations = columns.rotation;
      rotations[row * 4] = x / length;
      rotations[row * 4 + 1] = y / length;
      rotations[row * 4 + 2] = z / length;
      rotations[row * 4 + 3] = w / length;
    }
    if (scale !== undefined)
      for (let i = 0; i < 3; i++) columns.scale[row * 3 + i] = typeof scale === 'number' ? scale : scale[i];
    if (tint) for (let i = 0; i < 3; i++) columns.tint[row * 3 + i] = tint[i];
    if (scale !== undefined || tint || castsShadows !== undefined) this.model.context.changes.revision++;
    if (castsShadows !== undefined) columns.castsShadows[row] = castsShadows ? 1 : 0;
  }

  play(clip: ClipName | null, options: PlayOptions = {}): void {
    playKeys.check(options, 'play()');
    const { time = 0, speed = 1, loop = true, fade = 0 } = options;
    const index = clip === null ? NONE : this.model.findClip(clip);
    const { context } = this.model;
    const origin = checkFinite('time', time) - checkFinite('speed', speed) * context.time;
    checkAtLeast('fade', fade, 0);
    const { columns } = instanceTable;
    const row = this.change(true);
    columns.oldClip[row] = columns.clip[row];
    columns.oldOrigin[row] = columns.origin[row];
    columns.oldSpeed[row] = columns.speed[row];
    columns.oldLoops[row] = columns.loops[row];
    columns.fadeStart[row] = context.time;
    columns.fadeLength[row] = fade;
    columns.clip[row] = index;
    columns.origin[row] = origin;
    columns.speed[row] = speed;
    columns.loops[row] = loop ? 1 : 0;
    if (fade > 0 || (index !== NONE && speed !== 0)) context.animated.add(this);
    else context.animated.delete(this);
  }

  seek(time: number): void {
    checkFinite('time', time);
    const { columns } = instanceTable;
    const row = this.change(true);
    columns.origin[row] = time - columns.speed[row] * this.model.context.time;
    columns.fadeLength[row] = 0;
  }

  nodeMatrix(node: number | string): Float64Array {
    const index = this.model.findNode(node);
    this.pose();
    const world = new Float64Array(AFFINE);
    multiplyAffine(world, 0, gamePoser.root, 0, gamePoser.nodes, index * AFFINE);
    return matrixFromAffine(world, 0);
  }

  remove(): void {
    if (this.isRemoved) return;
    const { context, skinning, instances } = this.model;
    const { columns } = instanceTable;
    const row = this.liveRow();
    context.changes.pushGathered();
    context.changes.forget(this);
    context.animated.delete(this);
    instances.delete(this);
    context.partCount -= this.model.partDeformers.length;
    this.isRemoved = true;
    enqueue(removeProxy, { scene: context.id, proxy: columns.proxy[row] });
    if (columns.skinned[row] !== Skinned.not) skinning?.detach(columns.skinTarget[row]);
    context.proxyIds.giveBack(columns.proxy[row]);
    instanceTable.free(this.row);
  }

  /** Leaves its present pose in `gamePoser`, and returns its rig. */
  pose(): Rig {
    return poseInstance(gamePoser, instanceTable.columns, this.liveRow(), this.model.context);
  }

  /** The id of its proxy on the render thread. */
  get proxy(): number {
    return instanceTable.columns.proxy[this.liveRow()];
  }

  addBounds(extent: Extent): void {
    addPartBoxes(extent, this.pose(), this.model.partDeformers.length);
  }

  private liveRow(): number {
    if (this.isRemoved) {
      this.model.context.checkOpen();
      stale(`this instance of ${quote(this.model.model.name)} was removed from its scene`);
    }
    return instanceTable.indexOf(this.row);
  }

  /** Readies the row for writing. */
  private change(isPoseChanged: boolean): number {
    const row = this.liveRow();
    const { changes } = this.model.context;
    changes.pushGathered();
    changes.mark(this, isPoseChanged);
    if (isPoseChanged) changes.revision++;
    return row;
  }
}
