// Turns a rig's channels into the tracks that the kernels sample.
import { memoize } from '../../model/index.js';
import { TRS } from '../affine.js';
import { Interpolation, Path } from '../kernels/constants.js';
import { Clip, LocalPose, RotationKey, Track } from '../kernels/layouts.js';
import { Records } from '../records.js';
import { Channel, type Rig } from './rig.js';

/** Where a pose lies in the scratch, in words. */
export interface PoseLayout {
  readonly pose: number;
  readonly weights: number;
}

/** The path and the word of the scratch that a channel drives. */
function targetOf(
  rig: Rig,
  channel: Int32Array,
  { pose, weights }: PoseLayout,
): [path: number, word: number] {
  const target = channel[Channel.target];
  const nodesEnd = rig.parents.length * TRS.length;
  if (target >= nodesEnd) return [Path.weights, weights + target - nodesEnd];
  const name = (['translation', 'rotation', 'scale'] as const).find(
    (each) => TRS[each] === target % TRS.length,
  );
  const node = pose + Math.floor(target / TRS.length) * LocalPose.length;
  return [Path[name ?? 'translation'], node + LocalPose[name ?? 'translation']];
}

/** Exporters often write two equal keys for a joint that a clip leaves still. */
function isConstant({ keys }: Rig, channel: Int32Array): boolean {
  if (channel[Channel.interpolation] === Interpolation.cubic) return false;
  const [first, width] = [channel[Channel.values], channel[Channel.width]];
  for (let at = first + width; at < first + width * channel[Channel.keyCount]; at++) {
    if (keys[at] !== keys[at - width]) return false;
  }
  return true;
}

function addRotationKeys(out: Records, values: Float32Array): number {
  const count = values.length / 4;
  const first = out.extend(count * RotationKey.length);
  const { floats } = out;
  const [last, unit] = [new Float64Array(4), new Float64Array(4)];
  for (let key = 0, at = first; key < count; key++, at += RotationKey.length) {
    const length = Math.hypot(values[key * 4], values[key * 4 + 1], values[key * 4 + 2], values[key * 4 + 3]);
    let cosine = 0;
    for (let i = 0; i < 4; i++) {
      unit[i] = length === 0 ? Number(i === 3) : values[key * 4 + i] / length;
      cosine += unit[i] * last[i];
    }
    for (let i = 0; i < 4; i++) floats[at + i] = last[i] = cosine < 0 ? -unit[i] : unit[i];
    if (key === 0) continue;
    const angle = Math.acos(Math.min(Math.abs(cosine), 1));
    floats[at - RotationKey.length + RotationKey.angleSquared] = angle * angle;
    floats[at - RotationKey.length + RotationKey.stretch] = angle === 0 ? 1 : angle / Math.sin(angle);
  }
  return first;
}

export function buildTracks(rig: Rig, layout: PoseLayout): Record<'clips' | 'tracks' | 'keys', Int32Array> {
  const [clips, tracks, keys] = [new Records(), new Records(), new Records()];
  const addKeys = memoize((key: string): number => {
    const [start, length, isRotation] = key.split(' ').map(Number);
    const values = rig.keys.subarray(start, start + length);
    if (isRotation) return addRotationKeys(keys, values);
    const at = keys.extend(length);
    keys.floats.set(values, at);
    return at;
  });

  function addTrack(channel: Int32Array, keyCount: number): void {
    const [path, target] = targetOf(rig, channel, layout);
    const isCubic = channel[Channel.interpolation] === Interpolation.cubic;
    const numbers = keyCount * channel[Channel.width] * (isCubic ? 3 : 1);
    const at = tracks.extend(Track.length);
    const { words } = tracks;
    words[at + Track.path] = path;
    words[at + Track.interpolation] = channel[Channel.interpolation];
    words[at + Track.target] = target * 4;
    words[at + Track.width] = channel[Channel.width];
    words[at + Track.times] = 4 * addKeys(`${channel[Channel.times]} ${keyCount}`);
    words[at + Track.values] =
      4 * addKeys(`${channel[Channel.values]} ${numbers} ${Number(path === Path.rotation && !isCubic)}`);
    words[at + Track.keyCount] = keyCount;
  }

  rig.durations.forEach((duration, clip) => {
    // Of two channels with one target, the later wins.
    const byTarget = new Map<number, Int32Array>();
    for (let index = rig.clipStarts[clip]; index < rig.clipStarts[clip + 1]; index++) {
      const channel = rig.channels.subarray(index * Channel.length, (index + 1) * Channel.length);
      if (channel[Channel.width] > 0) byTarget.set(channel[Channel.target], channel);
    }
    const at = clips.extend(Clip.length);
    clips.doubles[(at + Clip.duration) / 2] = duration;
    clips.words[at + Clip.constants] = tracks.length * 4;
    const moving: Int32Array[] = [];
    for (const channel of byTarget.values()) {
      if (isConstant(rig, channel)) addTrack(channel, 1);
      else moving.push(channel);
    }
    clips.words[at + Clip.tracks] = tracks.length * 4;
    moving.sort((a, b) => a[Channel.times] - b[Channel.times]);
    for (const channel of moving) addTrack(channel, channel[Channel.keyCount]);
    clips.words[at + Clip.end] = tracks.length * 4;
  });
  return { clips: clips.used, tracks: tracks.used, keys: keys.used };
}
