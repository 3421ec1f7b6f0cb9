// Panoramas made by formula, and their lobes summed over every texel.

/** The direction of a place in a panorama, from 0 to 1 each way. */
export function directionAt(u, v) {
  const [longitude, colatitude] = [2 * Math.PI * (u - 0.5), Math.PI * v];
  const sine = Math.sin(colatitude);
  return [sine * Math.cos(longitude), Math.cos(colatitude), sine * Math.sin(longitude)];
}

export function panoramaOf(width, height, colorAt) {
  const pixels = new Float32Array(3 * width * height);
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) pixels.set(colorAt(x, y), 3 * (y * width + x));
  return { width, height, pixels };
}

/** Evenly over the sphere. */
export const spiral = (count) =>
  Array.from({ length: count }, (_, i) =>
    directionAt((i * 0.618034) % 1, Math.acos(1 - (2 * i + 1) / count) / Math.PI),
  );

/** `angle` radians from `axis`, on the side that `turn` picks. */
export function beside([x, y, z], angle, turn) {
  const flat = Math.hypot(x, z);
  const east = [-z / flat, 0, x / flat];
  const north = [(-y * x) / flat, flat, (-y * z) / flat];
  return [x, y, z].map(
    (value, i) =>
      value * Math.cos(angle) + (east[i] * Math.cos(turn) + north[i] * Math.sin(turn)) * Math.sin(angle),
  );
}

/** How much light counts, by the cosine of its angle to the axis. With N = V, NoH² is (1 + NoL) / 2. */
export function lobeOf(kind, roughness) {
  const alpha = roughness ** 2;
  if (kind === 'irradiance') return (NoL) => NoL;
  return (NoL) => {
    const root = 1 + ((1 + NoL) / 2) * (alpha * alpha - 1);
    return NoL / (root * root);
  };
}

/** The mean of the panorama under a lobe. */
export function bruteForce({ width, height, pixels }, { kind, direction, roughness }) {
  const lobe = lobeOf(kind, roughness);
  const around = Float64Array.from({ length: width }, (_, column) => {
    const [x, , z] = directionAt((column + 0.5) / width, 0.5);
    return x * direction[0] + z * direction[2];
  });
  let [r, g, b, total] = [0, 0, 0, 0];
  for (let y = 0; y < height; y++) {
    const sine = Math.sin((Math.PI * (y + 0.5)) / height);
    const along = Math.cos((Math.PI * (y + 0.5)) / height) * direction[1];
    for (let x = 0, at = 3 * y * width; x < width; x++, at += 3) {
      const NoL = sine * around[x] + along;
      if (NoL <= 0) continue;
      const weight = lobe(Math.min(NoL, 1)) * sine;
      r += weight * pixels[at];
      g += weight * pixels[at + 1];
      b += weight * pixels[at + 2];
      total += weight;
    }
  }
  return [r / total, g / total, b / total];
}
