import type { Vector3 } from '../../model/index.js';
import type { EnvironmentImage } from './api.js';
import { ATLAS_WIDTH, SHELVES } from './atlas.js';

/** From 25 degrees up, so that a shadow is never much longer than its caster is high. */
const LEAST_ELEVATION = 25 / 180;

/** The sum of an `rgb9e5ufloat` texel's channels, up to a factor. */
const brightnessOf = (texel: number): number =>
  ((texel & 511) + ((texel >>> 9) & 511) + ((texel >>> 18) & 511)) * 2 ** (texel >>> 27);

function find({ atlas }: EnvironmentImage): Vector3 {
  const { top, rows, count, pitch } = SHELVES[SHELVES.length - 1];
  const corner = (top + 1) * ATLAS_WIDTH + (count - 1) * pitch + 1;
  let best = { brightness: -1, x: 0, y: 0 };
  for (let y = 0; y < rows * (0.5 - LEAST_ELEVATION); y++) {
    for (let x = 0; x < 2 * rows; x++) {
      const brightness = brightnessOf(atlas.texels[corner + y * ATLAS_WIDTH + x]);
      if (brightness > best.brightness) best = { brightness, x, y };
    }
  }
  const [longitude, colatitude] = [(best.x + 0.5) / rows - 1, (best.y + 0.5) / rows].map(
    (turns) => turns * Math.PI,
  );
  const ring = Math.sin(colatitude);
  return [ring * Math.cos(longitude), Math.cos(colatitude), ring * Math.sin(longitude)];
}

const found = new WeakMap<EnvironmentImage, Vector3>();

/** The direction in the image's sky from which a matte surface gets the most light. */
export function keyLightOf(image: EnvironmentImage): Vector3 {
  if (!found.has(image)) found.set(image, find(image));
  return found.get(image) as Vector3;
}
