// What a program has set on the nodes of one instance: transforms, morph weights, and which are hidden.
import { TRS } from '../affine.js';
import { type BakedRig, transformOf } from '../animation/bake.js';
import { Path, SettingMode } from '../kernels/constants.js';
import { LocalPose, MorphSetting, NodeSetting } from '../kernels/layouts.js';
import type { Records } from '../records.js';

/** The checked arguments of `setNode`. What is undefined keeps its value, and null goes back to the clips'. */
export interface NodeChange {
  readonly node: number;
  translation: ArrayLike<number> | null | undefined;
  rotation: ArrayLike<number> | null | undefined;
  scale: ArrayLike<number> | null | undefined;
  /** By their indices among all of the model's weights. */
  morphs: readonly (readonly [index: number, weight: number | null])[];
  readonly additive: boolean;
  readonly visible: boolean | null | undefined;
}

const PATHS = ['translation', 'rotation', 'scale'] as const;

export class NodeSettings {
  /** The nodes' own flags. */
  readonly visibility = new Map<number, boolean>();
  /** A `SettingMode` for each `Path`, and values as `TRS` lays them out. */
  private readonly transforms = new Map<number, { readonly modes: number[]; readonly values: number[] }>();
  private readonly morphs = new Map<number, { readonly mode: number; readonly weight: number }>();

  get isEmpty(): boolean {
    return this.transforms.size + this.morphs.size + this.visibility.size === 0;
  }

  set(change: NodeChange): void {
    const { node, visible } = change;
    const mode = change.additive ? SettingMode.adds : SettingMode.replaces;
    this.setTransform(change, mode);
    for (const [index, weight] of change.morphs) {
      if (weight === null) this.morphs.delete(index);
      else this.morphs.set(index, { mode, weight });
    }
    if (visible === null) this.visibility.delete(node);
    else if (visible !== undefined) this.visibility.set(node, visible);
  }

  writeTransforms(out: Records, { layout, isMoving }: BakedRig): void {
    for (const [node, { modes, values }] of this.transforms) {
      const at = out.extend(NodeSetting.length);
      const pose = at + NodeSetting.pose;
      const { words, floats, doubles } = out;
      words.fill(0, pose, pose + LocalPose.length);
      for (let i = 0; i < 4; i++) floats[pose + LocalPose.rotation + i] = values[TRS.rotation + i];
      for (let i = 0; i < 3; i++) {
        doubles[(pose + LocalPose.translation) / 2 + i] = values[TRS.translation + i];
        floats[pose + LocalPose.scale + i] = values[TRS.scale + i];
        words[at + NodeSetting.modes + i] = modes[i];
      }
      words[at + NodeSetting.local] = 4 * (layout.pose + node * LocalPose.length);
      words[at + NodeSetting.transform] = transformOf(layout, node);
      words[at + NodeSetting.isStill] = 1 - isMoving[node];
    }
  }

  writeMorphs(out: Records, { layout }: BakedRig): void {
    for (const [index, { mode, weight }] of this.morphs) {
      const at = out.extend(MorphSetting.length);
      out.words[at + MorphSetting.target] = 4 * (layout.weights + index);
      out.floats[at + MorphSetting.weight] = weight;
      out.words[at + MorphSetting.mode] = mode;
    }
  }

  private setTransform(change: NodeChange, mode: number): void {
    const { node } = change;
    const setting = this.transforms.get(node) ?? { modes: [0, 0, 0], values: new Array(TRS.length).fill(0) };
    for (const path of PATHS) {
      const given = change[path];
      if (given === undefined) continue;
      setting.modes[Path[path]] = given === null ? SettingMode.none : mode;
      if (given === null) continue;
      const length = path === 'rotation' ? Math.hypot(given[0], given[1], given[2], given[3]) : 1;
      for (let i = 0; i < given.length; i++) setting.values[TRS[path] + i] = given[i] / length;
    }
    if (setting.modes.some((each) => each !== SettingMode.none)) this.transforms.set(node, setting);
    else this.transforms.delete(node);
  }
}
