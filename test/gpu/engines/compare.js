/**
 * Two WGSL compilers round differently. That moves a channel by a level or two anywhere, and can flip a depth or
 * coverage test at a few pixels. So 0.1% of the pixels, 16 of 128 × 128, may be more than 2 levels of 255 apart, and the
 * mean difference of a channel may be 0.1 levels.
 */
export const TOLERANCE = { levels: 2, share: 0.001, mean: 0.1 };
/** A feature shows if it changes ten times as many pixels as may differ. */
const FEATURE_SHARE = 10 * TOLERANCE.share;
const FEWEST_COLORS = 8;

/** The largest and mean differences of a channel, and the share of pixels that are beyond the tolerated levels. */
export function difference(a, b) {
  let [largest, sum, beyond] = [0, 0, 0];
  for (let pixel = 0; pixel < a.data.length; pixel += 4) {
    const gaps = [0, 1, 2, 3].map((channel) => Math.abs(a.data[pixel + channel] - b.data[pixel + channel]));
    largest = Math.max(largest, ...gaps);
    sum += gaps[0] + gaps[1] + gaps[2] + gaps[3];
    if (Math.max(...gaps) > TOLERANCE.levels) beyond++;
  }
  return { largest, mean: sum / a.data.length, share: beyond / (a.width * a.height) };
}

const percent = (share) => `${(share * 100).toFixed(2)}%`;

export const describeDifference = ({ largest, mean, share }) =>
  `${percent(share)} of pixels differ, by up to ${largest}, mean ${mean.toFixed(3)}`;

/** What is wrong with a picture, in sentences. `control`, where given, is the same scene without its feature. */
export function pictureFaults(picture, reference, control) {
  const [size, referenceSize] = [picture, reference].map(
    ({ width, height, data }) => `${width} × ${height} in ${data.length} bytes`,
  );
  if (size !== referenceSize) return [`The picture is ${size}, and Dawn's is ${referenceSize}.`];
  const faults = [];
  const colors = new Set(new Uint32Array(new Uint8Array(picture.data).buffer)).size;
  if (colors < FEWEST_COLORS) faults.push(`The picture is blank: it has ${colors} colours.`);
  const gap = difference(picture, reference);
  if (gap.share > TOLERANCE.share || gap.mean > TOLERANCE.mean)
    faults.push(`The picture is not Dawn's: ${describeDifference(gap)}.`);
  const changed = control ? difference(picture, control).share : 1;
  if (changed < FEATURE_SHARE) faults.push(`The feature changes only ${percent(changed)} of the pixels.`);
  return faults;
}

function integerFaults(side, { integers, expected }) {
  if (integers.length !== expected.length)
    return [`${side} gave ${integers.length} integers, not ${expected.length}.`];
  const index = expected.findIndex((value, index) => value !== integers[index]);
  return index < 0 ? [] : [`${side} gave ${integers[index]} at ${index}, not ${expected[index]}.`];
}

/** What is wrong with a scene, in sentences. Any output is a fault: errors, warnings and the layer's messages. */
export function sceneFaults(ours, dawn) {
  const faults = [];
  for (const [side, scene] of Object.entries({ Ours: ours, Dawn: dawn })) {
    if (scene.output) faults.push(`${side} printed:\n${scene.output}`);
    if (scene.integers) faults.push(...integerFaults(side, scene));
    else if (!scene.picture) faults.push(`${side} gave no result.`);
  }
  if (ours.picture && dawn.picture) faults.push(...pictureFaults(ours.picture, dawn.picture, dawn.control));
  return faults;
}
