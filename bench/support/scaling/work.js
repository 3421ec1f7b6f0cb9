// The work that both sides do. It is a fixed number of steps, since a spin on the clock would finish with no core.
export function churn(steps, seed) {
  let state = seed | 1;
  for (let step = 0; step < steps; step++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
  }
  return state;
}

export const FRAMES = 20;

/** The seed of one body. All bodies' results are summed, and the sums compared. */
export const seedOf = ({ lanes, bodies }, frame, lane, body) => ((frame * lanes + lane) * bodies + body) * 2;
