// The crowd that every side draws: a square of characters, all in view, each at its own time in the first clip.
export const [WIDTH, HEIGHT] = [320, 180];
export const STEP = 1 / 60;
export const WARM_UP_FRAMES = 300;

export const phaseOf = (copy) => copy / 7;

/** `spacing` is the distance between neighbours. */
export function layOut(copies, spacing) {
  const side = Math.ceil(Math.sqrt(copies));
  const width = side * spacing;
  return {
    camera: { eye: [width / 2, width, width * 2], target: [width / 2, 0, width / 2], fov: 45 },
    positionOf: (copy) => [(copy % side) * spacing, 0, Math.floor(copy / side) * spacing],
  };
}

/** Wall time, and the CPU time of all of this process's threads, for each of the frames that `draw` draws. */
export async function timeFrames(frames, draw) {
  const [before, began] = [process.cpuUsage(), performance.now()];
  await draw();
  const { user, system } = process.cpuUsage(before);
  return { ms: (performance.now() - began) / frames, cpuMs: (user + system) / 1000 / frames };
}
