// Between two times, a value's *chord* goes from its first value to its last at a constant rate. Its *deviation*
// is a bound on how far it strays from that chord. This file finds the deviations of a clip's channels.
//
// Between two keys a curve is smooth, so it stays within |f''| h^2 / 8 of its own chord over a length h. A channel's
// deviation is the largest of those, plus the farthest that a key lies from the channel's chord.
import { AFFINE, composeAffine, stretchOf, TRS } from '../affine.js';
import { Interpolation } from '../kernels/constants.js';
import type { ClipSample } from './clip-sample.js';
import { Channel, type Rig } from './rig.js';

/** No rotation matrix is farther than this from another. */
const MAX_ROTATION_DEVIATION = 2;

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

/** The 32-bit float just below a positive one. */
function floatBefore(time: number): number {
  float[0] = time;
  floatBits[0]--;
  return float[0];
}

const trs = Float64Array.of(0, 0, 0, 0, 0, 0, 1, 1, 1, 1);

function writeRotation(out: Float64Array, quaternions: Float32Array | Float64Array, at: number): void {
  const length = Math.sqrt(
    quaternions[at] ** 2 + quaternions[at + 1] ** 2 + quaternions[at + 2] ** 2 + quaternions[at + 3] ** 2,
  );
  for (let i = 0; i < 4; i++)
    trs[TRS.rotation + i] = length === 0 ? Number(i === 3) : quaternions[at + i] / length;
  composeAffine(out, 0, trs, 0);
}

/** The second derivative of a spherical interpolation's matrix, which is the square of its angle. */
function slerpCurvature(keys: Float32Array, at: number): number {
  let dot = 0;
  let first = 0;
  let second = 0;
  for (let i = at; i < at + 4; i++) {
    dot += keys[i] * keys[i + 4];
    first += keys[i] ** 2;
    second += keys[i + 4] ** 2;
  }
  const angle = 2 * Math.acos(Math.min(Math.abs(dot) / Math.sqrt(first * second), 1));
  // The speed is not quite constant for a small angle, nor between keys that are not of unit length.
  return angle * (1.01 * angle + 4 * (Math.abs(first - 1) + Math.abs(second - 1)));
}

/** A cubic segment as c0 + c1 s + c2 s^2 + c3 s^3, for s from 0 to 1. */
const cubic = new Float64Array(4);

function loadCubic(keys: Float32Array, value: number, width: number, seconds: number): void {
  const rise = keys[value + 3 * width] - keys[value];
  const leaving = keys[value + width] * seconds;
  const arriving = keys[value + 2 * width] * seconds;
  cubic[0] = keys[value];
  cubic[1] = leaving;
  cubic[2] = 3 * rise - 2 * leaving - arriving;
  cubic[3] = leaving + arriving - 2 * rise;
}

/** The largest second derivative of `cubic` between two values of s. */
function cubicCurvature(from: number, to: number): number {
  return 2 * Math.max(Math.abs(cubic[2] + 3 * cubic[3] * from), Math.abs(cubic[2] + 3 * cubic[3] * to));
}

/** The same for the matrix of a cubic quaternion, which is normalised, and so turns fastest where it is short. */
function cubicRotationCurvature(
  keys: Float32Array,
  value: number,
  seconds: number,
  from: number,
  to: number,
): number {
  const middle = (from + to) / 2;
  let lengthSquared = 0;
  let speedSquared = 0;
  let curvatureSquared = 0;
  for (let i = 0; i < 4; i++) {
    loadCubic(keys, value + i, 4, seconds);
    lengthSquared += (cubic[0] + middle * (cubic[1] + middle * (cubic[2] + middle * cubic[3]))) ** 2;
    speedSquared += (cubic[1] + middle * (2 * cubic[2] + middle * 3 * cubic[3])) ** 2;
    curvatureSquared += cubicCurvature(from, to) ** 2;
  }
  const curvature = Math.sqrt(curvatureSquared);
  const speed = Math.sqrt(speedSquared) + curvature * (to - middle);
  const shortest = Math.sqrt(lengthSquared) - speed * (to - middle);
  return shortest > 0 ? (2 * curvature) / shortest + 6 * (speed / shortest) ** 2 : Infinity;
}

export class ChannelDeviations {
  /** Laid out like a pose. A rotation has one number, in its first place: the deviation of its matrix. */
  readonly values: Float64Array;
  /** Where best to halve the interval: at the key nearest to its middle, or just before a jump at its end. */
  split = 0;
  /** How many numbers of keys have been read, over all calls. */
  numbersRead = 0;

  private readonly rig: Rig;
  private readonly start: ClipSample;
  private readonly end: ClipSample;
  /** The part of each deviation that comes from between the keys. */
  private readonly bows: Float64Array;
  private readonly startRotation = new Float64Array(AFFINE);
  private readonly endRotation = new Float64Array(AFFINE);
  private readonly offset = new Float64Array(AFFINE);

  /** The samples are at the two ends of each interval. Their times are 32-bit floats, as in sampling. */
  constructor(rig: Rig, start: ClipSample, end: ClipSample) {
    this.rig = rig;
    this.start = start;
    this.end = end;
    this.values = new Float64Array(rig.restPose.length);
    this.bows = new Float64Array(rig.restPose.length);
  }

  measure(): void {
    const { clipStarts } = this.rig;
    const { clip, time: from } = this.start;
    const to = this.end.time;
    this.split = Infinity;
    for (let channel = clipStarts[clip]; channel < clipStarts[clip + 1]; channel++) {
      this.measureChannel(channel * Channel.length, from, to);
    }
    if (this.split === Infinity) this.split = Math.fround((from + to) / 2);
  }

  private measureChannel(at: number, from: number, to: number): void {
    const { channels, keys } = this.rig;
    const { values, bows } = this;
    const target = channels[at + Channel.target];
    const width = channels[at + Channel.width];
    const times = channels[at + Channel.times];
    const keyCount = channels[at + Channel.keyCount];
    const isRotation = channels[at + Channel.isRotation] === 1;
    const isStep = channels[at + Channel.interpolation] === Interpolation.step;
    const isCubic = channels[at + Channel.interpolation] === Interpolation.cubic;
    const stride = isCubic ? 3 * width : width;
    for (let i = target; i < target + width; i++) values[i] = bows[i] = 0;

    let first = 0;
    for (let high = keyCount; first < high; ) {
      const middle = (first + high) >> 1;
      if (keys[times + middle] > from) high = middle;
      else first = middle + 1;
    }
    if (isRotation && first < keyCount && keys[times + first] <= to) {
      writeRotation(this.startRotation, this.start.values, target);
      writeRotation(this.endRotation, this.end.values, target);
    }

    // Each round takes a key after `from`, and the segment that leads to it.
    for (let key = first; key < keyCount; key++) {
      const time = keys[times + key];
      const before = key > 0 ? keys[times + key - 1] : -Infinity;
      const value = channels[at + Channel.values] + key * stride + (isCubic ? width : 0);
      const seconds = time - before;
      this.numbersRead += width;
      if (key > 0 && seconds > 0 && !isStep) {
        const enters = Math.max(from - before, 0) / seconds;
        const leaves = Math.min((to - before) / seconds, 1);
        if (leaves > enters) this.addSegment(at, value - stride, seconds, enters, leaves);
      }
      if (time > to) break;
      const along = (time - from) / (to - from);
      const jumps = key > 0 && (isStep || seconds === 0);
      this.addKey(at, value, along);
      if (jumps) this.addKey(at, value - stride, along);
      const split = time < to ? time : jumps ? floatBefore(to) : Infinity;
      if (Math.abs(2 * split - from - to) < Math.abs(2 * this.split - from - to)) this.split = split;
    }

    for (let i = target; i < target + width; i++) values[i] += bows[i];
    // Written so that a key of length zero gives the limit too.
    if (isRotation && !(values[target] < MAX_ROTATION_DEVIATION)) values[target] = MAX_ROTATION_DEVIATION;
  }

  private addKey(at: number, value: number, along: number): void {
    const { channels, keys } = this.rig;
    const { values, offset, startRotation, endRotation } = this;
    const target = channels[at + Channel.target];
    if (channels[at + Channel.isRotation] === 1) {
      writeRotation(offset, keys, value);
      for (let i = 0; i < AFFINE; i++)
        offset[i] -= startRotation[i] + (endRotation[i] - startRotation[i]) * along;
      values[target] = Math.max(values[target], stretchOf(offset, 0));
      return;
    }
    const first = this.start.values;
    const last = this.end.values;
    for (let i = target; i < target + channels[at + Channel.width]; i++, value++) {
      values[i] = Math.max(values[i], Math.abs(keys[value] - first[i] - (last[i] - first[i]) * along));
    }
  }

  /** The interval covers the part of the segment from `enters` to `leaves`, which are shares of it. */
  private addSegment(at: number, value: number, seconds: number, enters: number, leaves: number): void {
    const { channels, keys } = this.rig;
    const { bows } = this;
    const target = channels[at + Channel.target];
    const width = channels[at + Channel.width];
    const isCubic = channels[at + Channel.interpolation] === Interpolation.cubic;
    const factor = (leaves - enters) ** 2 / 8;
    if (channels[at + Channel.isRotation] === 1) {
      const curvature = isCubic
        ? cubicRotationCurvature(keys, value, seconds, enters, leaves)
        : slerpCurvature(keys, value);
      bows[target] = Math.max(bows[target], curvature * factor);
    } else if (isCubic) {
      for (let i = 0; i < width; i++) {
        loadCubic(keys, value + i, width, seconds);
        bows[target + i] = Math.max(bows[target + i], cubicCurvature(enters, leaves) * factor);
      }
    }
  }
}
