import { anisotropy } from './anisotropy.js';
import { clearcoat } from './clearcoat.js';
import { diffuseTransmission } from './diffuse-transmission.js';
import { dispersion } from './dispersion.js';
import { ior } from './ior.js';
import { iridescence } from './iridescence.js';
import type { Lobe } from './lobe.js';
import { sheen } from './sheen.js';
import { specular } from './specular.js';
import { transmission } from './transmission.js';
import { volume } from './volume.js';

/** From the inside out, which is the order that their statements run in. */
const lobes = [
  ior,
  specular,
  anisotropy,
  iridescence,
  volume,
  dispersion,
  diffuseTransmission,
  transmission,
  sheen,
  clearcoat,
] as const;

export const LOBES = lobes as readonly unknown[] as readonly Lobe[];

type Joined<Each> = Each extends readonly [{ readonly parameters: infer First }, ...infer Rest]
  ? First & Joined<Rest>
  : unknown;

export type LobeParameters = Joined<typeof lobes>;
