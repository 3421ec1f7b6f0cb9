// The game thread's instances, in a shared table so that workers can pose them. Only the game thread
// writes it, and never while a worker is reading: see changes.ts.
import { defineTable, t } from '../../core.js';
import { composeAffine, TRS } from '../affine.js';
import type { Poser } from '../animation/poser.js';
import { NONE, type Rig } from '../animation/rig.js';
import { Playback } from '../animation/sample.js';
import { MAX_INSTANCES } from '../limits.js';
import { type Pack, PackFormat, packType } from '../packs.js';

export const rigs = new PackFormat<Rig>({
  parents: Int32Array,
  restPose: Float64Array,
  durations: Float64Array,
  clipStarts: Int32Array,
  channels: Int32Array,
  keys: Float32Array,
  skinStarts: Int32Array,
  skinNodes: Int32Array,
  jointNodes: Int32Array,
  inverseBinds: Float64Array,
  parts: Int32Array,
  shapes: Float64Array,
});

export const Skinned = { not: 0, onCpu: 1, onGpu: 2 } as const;

export const instanceTable = defineTable(
  'scene.instances',
  {
    proxy: t.u32,
    rig: packType,
    skinned: t.u32,
    skinTarget: t.u32,
    skinnedVertices: t.u32,
    x: t.f64,
    y: t.f64,
    z: t.f64,
    rotation: t.vec4,
    scale: t.vec3,
    tint: t.vec3,
    castsShadows: t.u32,
    /** A clip stands at `origin + speed * scene time`. */
    clip: t.i32,
    origin: t.f64,
    speed: t.f64,
    loops: t.u32,
    /** The same for the clip that is fading out. */
    oldClip: t.i32,
    oldOrigin: t.f64,
    oldSpeed: t.f64,
    oldLoops: t.u32,
    fadeStart: t.f64,
    fadeLength: t.f64,
  },
  { capacity: MAX_INSTANCES, importPath: 'renderpipe/scene' },
);

export type InstanceRow = ReturnType<typeof instanceTable.allocate>;
export type InstanceColumns = typeof instanceTable.columns;

const trs = new Float64Array(TRS.length);

/** Brings the time at `playback[at]` into its clip. */
export function wrapTime(rig: Rig, clip: number, loops: boolean, playback: Float64Array, at: number): void {
  if (clip === NONE) return;
  const duration = rig.durations[clip];
  // To the microsecond, so that sums of frame times give the same pose as the time they add up to.
  const time = Math.round(playback[at] * 1e6) / 1e6;
  playback[at] = loops && duration > 0 ? time - Math.floor(time / duration) * duration : time;
}

/** Poses the instance in row `row` at the clock's time, and returns its rig. */
export function poseInstance(
  poser: Poser,
  columns: InstanceColumns,
  row: number,
  clock: { readonly time: number },
): Rig {
  const { playback } = poser;
  const { time } = clock;
  const rig = rigs.open(columns.rig[row] as Pack);
  trs[TRS.translation] = columns.x[row];
  trs[TRS.translation + 1] = columns.y[row];
  trs[TRS.translation + 2] = columns.z[row];
  for (let i = 0; i < 4; i++) trs[TRS.rotation + i] = columns.rotation[row * 4 + i];
  for (let i = 0; i < 3; i++) trs[TRS.scale + i] = columns.scale[row * 3 + i];
  composeAffine(poser.root, 0, trs, 0);

  playback[Playback.clip] = columns.clip[row];
  playback[Playback.time] = columns.origin[row] + columns.speed[row] * time;
  wrapTime(rig, columns.clip[row], columns.loops[row] === 1, playback, Playback.time);
  playback[Playback.weight] = 1;
  if (columns.fadeLength[row] > 0) {
    const faded = Math.round((time - columns.fadeStart[row]) * 1e6) / 1e6 / columns.fadeLength[row];
    playback[Playback.weight] = Math.min(Math.max(faded, 0), 1);
    playback[Playback.oldClip] = columns.oldClip[row];
    playback[Playback.oldTime] = columns.oldOrigin[row] + columns.oldSpeed[row] * time;
    wrapTime(rig, columns.oldClip[row], columns.oldLoops[row] === 1, playback, Playback.oldTime);
  }
  poser.pose(rig);
  return rig;
}
