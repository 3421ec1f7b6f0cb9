// Applies what a program has set on an instance's nodes to the pose that its clips gave.
import { Path, RigArray, SettingMode } from '../constants.js';
import { Extras, LocalPose, MorphSetting, MovingNode, NodeSetting, Scratch, Transform } from '../layouts.js';
import { arrayOf, endOf, offsetAt } from './packs.js';
import { multiplyRotations } from './rotation.js';
import { composeNode } from './transform.js';
import { mul, VECTOR } from './vector.js';

/** @inline */
function modeOf(setting: usize, path: i32): i32 {
  return load<i32>(setting + NodeSetting.modes + path * 4);
}

function setNode(local: usize, setting: usize): void {
  const given = setting + NodeSetting.pose;
  let mode = modeOf(setting, Path.translation);
  for (let at = LocalPose.translation; mode !== SettingMode.none && at < LocalPose.rotation; at += VECTOR) {
    const offset = v128.load(given + at);
    v128.store(local + at, mode === SettingMode.adds ? f64x2.add(v128.load(local + at), offset) : offset);
  }
  mode = modeOf(setting, Path.rotation);
  if (mode !== SettingMode.none) {
    const at = local + LocalPose.rotation;
    const turn = v128.load(given + LocalPose.rotation);
    v128.store(at, mode === SettingMode.adds ? multiplyRotations(v128.load(at), turn) : turn);
  }
  mode = modeOf(setting, Path.scale);
  if (mode !== SettingMode.none) {
    const at = local + LocalPose.scale;
    const factor = v128.load(given + LocalPose.scale);
    v128.store(at, mode === SettingMode.adds ? mul(v128.load(at), factor) : factor);
  }
}

/** Moves the marked nodes and what hangs from them. None of them hangs from a moving node, so those can come after. */
function moveStillNodes(rig: usize, scratch: usize): void {
  const end = endOf(rig, RigArray.stillNodes);
  for (let node = arrayOf(rig, RigArray.stillNodes); node < end; node += MovingNode.length) {
    const mark = scratch + offsetAt(node + MovingNode.transform) + Transform.isAltered;
    const parentMark = scratch + offsetAt(node + MovingNode.parent) + Transform.isAltered;
    if ((load<i32>(mark) | load<i32>(parentMark)) === 0) continue;
    store<i32>(mark, 1);
    composeNode(scratch, node);
  }
}

export function applySettings(rig: usize, scratch: usize, extras: usize): void {
  const morphs = extras + offsetAt(extras + Extras.morphs);
  for (
    let setting = extras + offsetAt(extras + Extras.nodes);
    setting < morphs;
    setting += NodeSetting.length
  ) {
    setNode(scratch + offsetAt(setting + NodeSetting.local), setting);
    if (load<i32>(setting + NodeSetting.isStill) === 0) continue;
    store<i32>(scratch + offsetAt(setting + NodeSetting.transform) + Transform.isAltered, 1);
    store<i32>(scratch + Scratch.isAltered, 1);
  }
  if (load<i32>(scratch + Scratch.isAltered) !== 0) moveStillNodes(rig, scratch);

  const end = extras + offsetAt(extras + Extras.sockets);
  for (let setting = morphs; setting < end; setting += MorphSetting.length) {
    const target = scratch + offsetAt(setting + MorphSetting.target);
    const adds = load<i32>(setting + MorphSetting.mode) === SettingMode.adds;
    store<f32>(target, load<f32>(setting + MorphSetting.weight) + (adds ? load<f32>(target) : 0));
  }
}
