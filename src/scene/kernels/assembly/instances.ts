// The whole update of a range of instances. Each is posed, placed and skinned in turn, while its joints are in the cache.
import { Loops, RigArray, RowFlag } from '../constants.js';
import {
  Extras,
  GpuRow,
  InstancePlace,
  InstancePlay,
  Part,
  PartNode,
  PoseJob,
  RigInfo,
  Scratch,
  Socket,
  Transform,
} from '../layouts.js';
import { deform } from './deform.js';
import { arrayOf, endOf, hasNode, offsetAt } from './packs.js';
import { partNodeOf, place, placeSocket } from './place.js';
import { loadRig, poseInstance } from './pose.js';
import { storeBounds, storeFlags, storeGpuRow } from './rows.js';
import { copyVectors, mul } from './vector.js';

function placeSockets(scratch: usize, extras: usize, allExtras: usize): void {
  const end = extras + offsetAt(extras + Extras.socketsEnd);
  for (let socket = extras + offsetAt(extras + Extras.sockets); socket < end; socket += Socket.length)
    placeSocket(scratch, offsetAt(socket + Socket.transform), allExtras + offsetAt(socket + Socket.out));
}

/**
 * The address that a field gives as an offset from `base`, or 0 for none.
 * @inline
 */
function optionalAt(base: usize, field: usize): usize {
  return offsetAt(field) === 0 ? 0 : base + offsetAt(field);
}

/** Updates the instances of a `PoseJob` from `begin` up to `end`. The scratch has room for its rig and its source. */
export function poseInstances(
  job: usize,
  begin: u32,
  end: u32,
  time: f64,
  bounds: usize,
  scratch: usize,
): void {
  const rig = offsetAt(job + PoseJob.rig);
  const info = arrayOf(rig, RigArray.info);
  const parts = arrayOf(rig, load<i32>(job + PoseJob.parts));
  const partsEnd = endOf(rig, load<i32>(job + PoseJob.parts));
  const lights = arrayOf(rig, RigArray.lights);
  const lightCount = (endOf(rig, RigArray.lights) - lights) / 4;
  const deformation = scratch + offsetAt(info + RigInfo.deformation);
  const deformationBytes = offsetAt(info + RigInfo.deformationBytes);
  const cacheLength = load<u32>(job + PoseJob.cacheLength);
  const capacity = load<u32>(job + PoseJob.capacity);
  const allExtras = offsetAt(job + PoseJob.extras);
  const hiddenAtRest = arrayOf(rig, RigArray.hiddenNodes);
  const hidesAtRest = endOf(rig, RigArray.hiddenNodes) > hiddenAtRest;
  let written = begin * ((partsEnd - parts) / Part.length);
  loadRig(rig, scratch);

  for (let index = begin; index < end; index++) {
    const instance = offsetAt(job + PoseJob.places) + index * InstancePlace.length;
    const play = offsetAt(job + PoseJob.plays) + index * InstancePlay.length;
    const flags = load<i32>(play + InstancePlay.flags) & ~(Loops.clip | Loops.oldClip);
    const isShown = (flags & RowFlag.live) !== 0;
    const entry = load<u32>(job + PoseJob.entry) + index;
    let hidden: usize = hidesAtRest ? hiddenAtRest : 0;
    if (isShown) {
      const extras = optionalAt(allExtras, play + InstancePlay.extras);
      const parent = extras === 0 ? 0 : optionalAt(allExtras, extras + Extras.parent);
      poseInstance(rig, scratch, instance, play, extras, parent, time);
      if (extras !== 0) {
        placeSockets(scratch, extras, allExtras);
        if (offsetAt(extras + Extras.hidden) !== 0) hidden = extras + offsetAt(extras + Extras.hidden);
      }
    }

    for (let part = parts; part < partsEnd; part += Part.length, written++) {
      const row = load<u32>(job + PoseJob.row) + load<u32>(part + Part.order) * capacity + index;
      store<u32>(offsetAt(job + PoseJob.rowNumbers) + written * 4, row);
      if (!isShown || (hidden !== 0 && hasNode(hidden, load<u32>(partNodeOf(rig, part) + PartNode.node)))) {
        storeFlags(bounds, row, 0);
        continue;
      }
      place(rig, scratch, part);
      storeBounds(bounds, row, scratch + Scratch.world, scratch + Scratch.box, flags);
      // The tint ends its record, so it is read together with the float before it.
      const tint = v128.load(instance + InstancePlace.tint - 4);
      storeGpuRow(
        offsetAt(job + PoseJob.gpuRows) + written * GpuRow.length,
        scratch + Scratch.world,
        mul(v128.shuffle<f32>(tint, tint, 1, 2, 3, 3), v128.load(part + Part.color)),
        load<i32>(part + (cacheLength > 0 ? Part.stride : Part.deformer)),
        cacheLength > 0
          ? entry * cacheLength + load<u32>(part + Part.output)
          : (entry * deformationBytes) / 4,
      );
    }
    if (!isShown) continue;

    for (let light: u32 = 0; light < lightCount; light++) {
      const out = offsetAt(job + PoseJob.lights) + (index * lightCount + light) * Transform.length;
      placeSocket(scratch, offsetAt(lights + light * 4), out);
      // As with a box, what is not a number is hidden.
      if (hidden !== 0 && hasNode(hidden, load<u32>(arrayOf(rig, RigArray.lightNodes) + light * 4)))
        store<f64>(out + Transform.translation, f64.NaN);
    }
    const vertices = offsetAt(job + PoseJob.vertices);
    const deformations = offsetAt(job + PoseJob.deformations);
    if (vertices !== 0) {
      const spare = scratch + offsetAt(info + RigInfo.scratchBytes);
      deform(offsetAt(job + PoseJob.source), deformation, vertices + index * cacheLength * 4, spare);
    }
    if (deformations !== 0)
      copyVectors(deformations + index * deformationBytes, deformation, deformationBytes);
  }
}
