export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs the two sides in turn, after `warmUp` rounds that do not count. Each side returns its cost. */
export async function interleave({ rounds, warmUp = 3, unit }, ours, peer) {
  const pairs = [];
  for (let round = -warmUp; round < rounds; round++) {
    const pair = { ours: await ours(), peer: await peer() };
    if (round >= 0) pairs.push(pair);
  }
  const ratios = pairs.map((pair) => pair.peer / pair.ours).sort((a, b) => a - b);
  return {
    ratio: median(ratios),
    ours: median(pairs.map((pair) => pair.ours)),
    peer: median(pairs.map((pair) => pair.peer)),
    unit,
    quartiles: [ratios[rounds >> 2], ratios[(rounds * 3) >> 2]],
  };
}
