// What every side draws. The picture is small, because a software GPU draws it.
export const SIDE = 160;
export const MESHES = 5000;
export const FOXES = 100;
export const STEP = 1 / 60;
const FOV = 45;
export const SUN = [-0.3, -0.8, -0.5];
const CAMERAS = {
  meshes: { eye: [0, 0, 130], target: [0, 0, 0] },
  many: { eye: [0, 0, 130], target: [0, 0, 0] },
  foxes: { eye: [0, 2400, 2000], target: [0, 0, 0] },
};

export function cameraFor(work, isAway) {
  const { eye, target } = CAMERAS[work];
  return { eye, target: isAway ? eye.map((coordinate) => 2 * coordinate) : target, fov: FOV };
}

const COLUMNS = 71;

/** Writes where a mesh is, and how it is turned, into the arrays of `pose`. */
export function moveMesh(index, time, { position, rotation }) {
  const [sine, cosine] = [Math.sin(time + index), Math.cos(time + index)];
  position[0] = 1.4 * ((index % COLUMNS) - COLUMNS / 2) + 0.2 * sine;
  position[1] = 1.4 * (Math.floor(index / COLUMNS) - COLUMNS / 2) + 0.2 * cosine;
  rotation[1] = sine;
  rotation[3] = cosine;
}

const RECORDED_FRAMES = 4;

/**
 * Returns a function from the time to typed arrays of all the meshes' positions and rotations. They are made
 * beforehand, so that the time to fill them, which is the same for every side, hides no difference.
 */
export function recordMoves() {
  const frames = Array.from({ length: RECORDED_FRAMES }, (_, frame) => {
    const [positions, rotations] = [new Float32Array(MESHES * 3), new Float32Array(MESHES * 4)];
    for (let index = 0; index < MESHES; index++)
      moveMesh(index, frame, {
        position: positions.subarray(index * 3),
        rotation: rotations.subarray(index * 4),
      });
    return { positions, rotations };
  });
  return (time) => frames[Math.round(time / STEP) % RECORDED_FRAMES];
}

export const foxPosition = (index) => [180 * ((index % 10) - 4.5), 0, 180 * (Math.floor(index / 10) - 4.5)];
export const foxPhase = (index) => index * 0.137;

export function countCovered(pixels) {
  let covered = 0;
  for (let alpha = 3; alpha < pixels.length; alpha += 4) if (pixels[alpha] > 0) covered++;
  return covered;
}
