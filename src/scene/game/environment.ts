// Checks the option `environment`, and describes it for the frame.
import type { Vector3 } from '../../model/index.js';
import type { EnvironmentImage } from '../environment/api.js';
import { checkEnvironmentImage } from '../environment/image.js';
import { keyLightOf } from '../environment/key-light.js';
import type { Environment } from '../picture-api.js';
import type { Frame } from '../render/frame.js';
import { DOME, SUN, turned } from '../studio-lights.js';
import { checkAtLeast, checkFinite, checkVector, refuse } from './checks.js';
import { environmentKeys } from './keys.js';
import { type DescribedLight, describeLights } from './lights.js';

export interface DescribedEnvironment
  extends Pick<Frame, 'sky' | 'horizon' | 'ground' | 'imageScale' | 'environmentRotation' | 'studioFill'> {
  readonly image: EnvironmentImage | undefined;
  /** The way to an image's brightest light, which casts the floor's hard shadow where there is no sun. */
  readonly keyLight: Vector3 | undefined;
  /** What lights the scene unless it is given lights. */
  readonly ownLights: readonly DescribedLight[];
}

const STUDIO_KEYS = ['sky', 'horizon', 'ground', 'lamps'] as const;

function studioSun(rotation: number): DescribedLight[] {
  const [x, y, z] = turned(SUN.toSun, rotation);
  const { color, intensity } = SUN;
  return describeLights([{ kind: 'directional', direction: [-x, -y, -z], color, intensity, shadows: true }]);
}

export function describeEnvironment(environment: Environment): DescribedEnvironment {
  environmentKeys.check(environment, 'environment');
  const { image, sky = DOME.sky, horizon = DOME.horizon, ground = DOME.ground, lamps = 1 } = environment;
  const changed = STUDIO_KEYS.find((key) => environment[key] !== undefined);
  if (image !== undefined) checkEnvironmentImage('environment.image', image);
  if (image && changed)
    refuse(
      `environment.${changed}`,
      environment[changed],
      'nothing beside an image, which replaces the studio',
    );
  const intensity = checkAtLeast('environment.intensity', environment.intensity ?? 1, 0);
  const rotation = (checkFinite('environment.rotation', environment.rotation ?? 0) * Math.PI) / 180;
  const scaled = (name: string, color: Vector3) =>
    checkVector(`environment.${name}`, color).map((value) => value * intensity);
  return {
    image,
    imageScale: (image?.scale ?? 0) * intensity,
    environmentRotation: rotation,
    sky: scaled('sky', sky),
    horizon: scaled('horizon', horizon),
    ground: [...scaled('ground', ground), checkAtLeast('environment.lamps', lamps, 0) * intensity],
    studioFill: image || changed ? 0 : intensity,
    keyLight: image && turned(keyLightOf(image), rotation),
    ownLights: image ? [] : studioSun(rotation),
  };
}
