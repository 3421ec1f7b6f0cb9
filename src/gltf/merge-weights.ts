// A pointer can animate one morph weight, with keys of its own. A model's channel has all the weights of a node.
import type { ClipChannel } from '../model/index.js';
import type { Budget } from './limits.js';

export type Keys = Pick<ClipChannel, 'interpolation' | 'times' | 'values'>;

/** The keys of all of a node's weights, or of the one at `weight`. */
export interface WeightKeys extends Keys {
  readonly weight?: number;
}

/** A curve's value, and its change in a second. */
type Point = readonly [value: number, slope: number];

/** Roughly what merging takes for each time, besides its values. */
const MOMENT_BYTES = 128;

const [IN_TANGENT, VALUE, OUT_TANGENT] = [0, 1, 2];

/**
 * Samples one number of each key, at times that never decrease. A curve can jump or bend at a key, so `side` says
 * whether it is seen just before the time or just after.
 */
function curveOf({ interpolation, times, values }: Keys, width: number, column: number) {
  const read = (key: number, part: number) =>
    values[(interpolation === 'cubic' ? 3 * key + part : key) * width + column];
  let next = 0;
  return (time: number, side: 'before' | 'after'): Point => {
    while (times[next] < time || (times[next] === time && side === 'after')) next++;
    if (next === 0) return [read(0, VALUE), 0];
    const from = read(next - 1, VALUE);
    if (next === times.length || interpolation === 'step') return [from, 0];
    const to = read(next, VALUE);
    const span = times[next] - times[next - 1];
    const s = (time - times[next - 1]) / span;
    if (interpolation === 'linear') return [from * (1 - s) + to * s, (to - from) / span];
    // The Hermite spline, as from + a s + b s² + c s³.
    const [a, end] = [span * read(next - 1, OUT_TANGENT), span * read(next, IN_TANGENT)];
    const [b, c] = [3 * (to - from) - 2 * a - end, 2 * (from - to) + a + end];
    return [s === 1 ? to : from + s * (a + s * (b + s * c)), (a + s * (2 * b + 3 * s * c)) / span];
  };
}

/**
 * Makes one channel that follows all the given ones exactly. A later one wins, and a weight that none has stays at
 * rest. The result has a key wherever one of them has, and two where one jumps. `copies` is spent on its bytes.
 */
export function mergeWeights(channels: readonly WeightKeys[], resting: Float32Array, copies: Budget): Keys {
  const whole = channels.findLast(({ weight }) => weight === undefined);
  if (whole && whole === channels.at(-1)) return whole;
  const width = resting.length;
  const drivers = Array.from(resting, () => whole);
  for (const channel of channels.slice(whole ? channels.lastIndexOf(whole) + 1 : 0))
    drivers[channel.weight as number] = channel;

  const used = [...new Set(drivers)].filter((channel) => channel !== undefined);
  const interpolation =
    (['cubic', 'linear'] as const).find((kind) => used.some((each) => each.interpolation === kind)) ?? 'step';
  const moments = new Set<number>();
  for (const times of new Set(used.map((channel) => channel.times)))
    for (const time of times) moments.add(time);
  const keySize = width * (interpolation === 'cubic' ? 3 : 1);
  copies.spend(moments.size * (2 * 4 * keySize + MOMENT_BYTES));

  const curves = drivers.map((channel, weight): ReturnType<typeof curveOf> => {
    if (!channel) return () => [resting[weight], 0];
    return channel === whole ? curveOf(channel, width, weight) : curveOf(channel, 1, 0);
  });
  const times: number[] = [];
  const values = new Float32Array(2 * moments.size * keySize);
  const addKey = (time: number, arriving: Point[], leaving: Point[]) => {
    const key = leaving.map(([value]) => value);
    const slopes = (points: Point[]) => points.map(([, slope]) => slope);
    values.set(
      interpolation === 'cubic' ? [...slopes(arriving), ...key, ...slopes(leaving)] : key,
      times.length * keySize,
    );
    times.push(time);
  };
  for (const time of Float32Array.from(moments).sort()) {
    const before = curves.map((curve) => curve(time, 'before'));
    const after = curves.map((curve) => curve(time, 'after'));
    const jumps = before.some(([value], weight) => value !== after[weight][0]);
    if (jumps && interpolation !== 'step') addKey(time, before, before);
    addKey(time, before, after);
  }
  return { interpolation, times: Float32Array.from(times), values: values.slice(0, times.length * keySize) };
}
