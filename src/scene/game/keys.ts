// The keys of the scene's options.
import { KnownKeys } from '../../core.js';
import type { Scene } from '../api.js';
import type { Background, Camera, Environment, Light, SceneOptions } from '../picture-api.js';
import { TONE_MAPPINGS } from '../tone-mappings.js';
import type { LightPlacement } from '../views/api.js';

export const sceneKeys = new KnownKeys<SceneOptions>({
  width: true,
  height: true,
  samples: [1, 4],
  view: ['lit', 'base-color'],
  background: true,
  camera: true,
  lights: true,
  environment: true,
  exposure: true,
  toneMapping: TONE_MAPPINGS,
  shadows: 'flag',
  floor: true,
  floorShadow: ['soft', 'hard'],
  fog: true,
  layers: true,
});

export const cameraKeys = new KnownKeys<Camera>({
  eye: true,
  target: true,
  up: true,
  fov: true,
  halfHeight: true,
  near: true,
  far: true,
});

export const environmentKeys = new KnownKeys<Environment>({
  image: true,
  rotation: true,
  sky: true,
  horizon: true,
  ground: true,
  lamps: true,
  intensity: true,
});

export const modelKeys = new KnownKeys<NonNullable<Parameters<Scene['addModel']>[1]>>({ material: true });
export const gradientKeys = new KnownKeys<Extract<Background, { top: unknown }>>({ top: true, bottom: true });
export const fogKeys = new KnownKeys<NonNullable<SceneOptions['fog']>>({ near: true, far: true });
export const renderKeys = new KnownKeys<NonNullable<Parameters<Scene['render']>[0]>>({
  surface: true,
  warmUp: 'flag',
});

/** The key of another kind of light. It may stay with its default, as it has in a model's own lights. */
function onlyFor(kinds: string, harmless?: unknown) {
  return {
    advice: `Only ${kinds} light has it. Change the kind, or leave it out.`,
    allows: (value: unknown) => value === harmless,
  };
}

export const DEFAULT_CONE = { inner: 0, outer: Math.PI / 4 };

const light = { kind: true, color: true, intensity: true, shadows: 'flag' } as const;
const otherLightKeys = {
  // A model's lights have names, and may be spread into the scene's.
  name: { advice: 'Leave it out.', allows: (name: unknown) => typeof name === 'string' },
  direction: onlyFor('a directional or spot'),
  position: onlyFor('a point or spot'),
  range: onlyFor('a point or spot', Infinity),
  innerConeAngle: onlyFor('a spot', DEFAULT_CONE.inner),
  outerConeAngle: onlyFor('a spot', DEFAULT_CONE.outer),
};

type LightOf<Kind> = Extract<Light, { kind: Kind }>;

export const lightKeys = {
  directional: new KnownKeys<LightOf<'directional'>>({ ...light, direction: true }, otherLightKeys),
  point: new KnownKeys<LightOf<'point'>>({ ...light, position: true, range: true }, otherLightKeys),
  spot: new KnownKeys<LightOf<'spot'>>(
    { ...light, position: true, direction: true, range: true, innerConeAngle: true, outerConeAngle: true },
    otherLightKeys,
  ),
};

/** For a light of no known kind, where `kind` itself may be misspelt. */
export const anyLightKeys = new KnownKeys<Record<string, unknown>>(
  { ...lightKeys.spot.rules, shadows: true, kind: Object.keys(lightKeys) },
  otherLightKeys,
);

export const placedLightKeys = new KnownKeys<Record<string, unknown>>(
  { ...anyLightKeys.rules, parent: true, visible: [true, false] },
  otherLightKeys,
);

export const lightParentKeys = new KnownKeys<Extract<LightPlacement['parent'], { instance: unknown }>>({
  instance: true,
  node: true,
});
