// Checks a scene's options, and turns them into the frame description that the render thread reads.
import { vec3d } from 'wgpu-matrix';
import { device } from '../../core.js';
import type { Vector3 } from '../../model/index.js';
import { facingAffine, unitVector } from '../affine.js';
import type { Background, Camera, Environment, Light, SceneOptions } from '../api.js';
import type { CameraFrame, Frame, PlacedLight } from '../render/frame.js';
import { MAX_LIGHTS } from '../shaders/structs.js';
import {
  checkAbove,
  checkAtLeast,
  checkChoice,
  checkCount,
  checkDirection,
  checkFinite,
  checkPositive,
  checkVector,
  refuse,
} from './checks.js';
import {
  anyLightKeys,
  cameraKeys,
  DEFAULT_CONE,
  environmentKeys,
  fogKeys,
  gradientKeys,
  lightKeys,
  sceneKeys,
} from './keys.js';

const WHITE: Vector3 = [1, 1, 1];

const DEFAULTS: Required<SceneOptions> = {
  width: 1280,
  height: 720,
  samples: 4,
  view: 'lit',
  background: { top: [0.56, 0.61, 0.69], bottom: [0.8, 0.81, 0.83] },
  camera: { eye: [0, 0, 5], target: [0, 0, 0] },
  // From where the studio's key lamp hangs, so that highlights and shadows agree.
  lights: [
    {
      kind: 'directional',
      direction: [0.4, -0.75, -0.527],
      color: [1, 0.96, 0.9],
      intensity: 2,
      shadows: true,
    },
  ],
  environment: {},
  floor: null,
  fog: null,
};

function describeCamera(camera: Camera): CameraFrame {
  cameraKeys.check(camera, 'camera');
  const { eye, target, up = [0, 1, 0], fov = 45, halfHeight, near = 0, far = Infinity } = camera;
  const back = vec3d.subtract(checkVector('camera.eye', eye), checkVector('camera.target', target));
  if (back.every((value) => value === 0)) refuse('camera.target', target, 'a point other than the eye');
  if (!(typeof fov === 'number' && fov > 0 && fov < 180))
    refuse('camera.fov', fov, 'degrees between 0 and 180');
  const viewFromWorld = facingAffine(back, checkDirection('camera.up', up));
  for (const row of [0, 4, 8]) viewFromWorld[row + 3] = -vec3d.dot(viewFromWorld.subarray(row), eye);
  return {
    viewFromWorld,
    eye: Float64Array.from(eye),
    slope: halfHeight === undefined ? Math.tan((fov * Math.PI) / 360) : 0,
    halfHeight: halfHeight === undefined ? 0 : checkPositive('camera.halfHeight', halfHeight),
    near: checkAtLeast('camera.near', near, 0),
    far: checkAbove('camera.far', far, near),
  };
}

function checkLight(light: Light, index: number): void {
  const keys = Object.hasOwn(lightKeys, light?.kind) ? lightKeys[light.kind] : anyLightKeys;
  keys.check(light, `lights[${index}]`);
  checkChoice("a light's kind", light.kind, Object.keys(lightKeys));
}

function describeLight(light: Light): PlacedLight {
  const position =
    light.kind === 'directional' ? [0, 0, 0] : checkVector("a light's position", light.position);
  const direction =
    light.kind === 'point' ? [0, 0, -1] : checkDirection("a light's direction", light.direction);
  const { innerConeAngle = DEFAULT_CONE.inner, outerConeAngle = DEFAULT_CONE.outer } =
    light.kind === 'spot' ? light : {};
  const back = unitVector(vec3d.negate(direction));
  return {
    kind: light.kind,
    color: [...checkVector("a light's color", light.color ?? WHITE)],
    intensity: checkAtLeast("a light's intensity", light.intensity, 0),
    range:
      light.kind === 'directional' ? Infinity : checkAbove("a light's range", light.range ?? Infinity, 0),
    innerConeAngle: checkAtLeast('innerConeAngle', innerConeAngle, 0),
    outerConeAngle: checkAtLeast('outerConeAngle', outerConeAngle, innerConeAngle),
    // Only the Z axis and the position of a light's transform are read.
    transform: Float64Array.from([0, 1, 2].flatMap((axis) => [0, 0, back[axis], position[axis]])),
  };
}

/** The sun is the light that casts shadows, or else the first directional one. It is cheaper than the others. */
function describeLights(lights: readonly Light[]) {
  if (!Array.isArray(lights)) refuse('lights', lights, 'an array');
  for (const [index, light] of lights.entries()) checkLight(light, index);
  const casters = lights.filter((light) => light.kind === 'directional' && light.shadows);
  if (casters.length > 1) refuse('the number of lights that cast shadows', casters.length, 'at most 1');
  const sunLight = casters[0] ?? lights.find((light) => light.kind === 'directional');
  const others = lights.filter((light) => light !== sunLight);
  if (others.length > MAX_LIGHTS)
    refuse('the number of lights', lights.length, `at most a sun and ${MAX_LIGHTS} others`);
  const sun = sunLight && describeLight(sunLight);
  return {
    sunDirection: sun ? [sun.transform[2], sun.transform[6], sun.transform[10]] : [0, 1, 0],
    sunColor: sun ? [0, 1, 2].map((channel) => sun.color[channel] * sun.intensity) : [0, 0, 0],
    hasShadows: casters.length > 0,
    lights: others.map(describeLight),
  };
}

function describeEnvironment(environment: Environment) {
  environmentKeys.check(environment, 'environment');
  const { sky = [0.24, 0.28, 0.36], horizon = [0.62, 0.62, 0.62], ground = [0.32, 0.31, 0.29] } = environment;
  const intensity = checkAtLeast('environment.intensity', environment.intensity ?? 1, 0);
  const scaled = (name: string, color: Vector3) =>
    checkVector(`environment.${name}`, color).map((value) => value * intensity);
  return {
    sky: scaled('sky', sky),
    horizon: scaled('horizon', horizon),
    ground: [
      ...scaled('ground', ground),
      checkAtLeast('environment.lamps', environment.lamps ?? 1, 0) * intensity,
    ],
  };
}

function describeBackground(background: Background) {
  if (background === 'transparent') return { backgroundTop: [0, 0, 0, 0], backgroundBottom: [0, 0, 0, 0] };
  if (typeof background !== 'object' || background === null)
    refuse('background', background, '"transparent", a colour or a gradient');
  if (!('length' in background)) gradientKeys.check(background, 'background');
  const { top, bottom } = 'length' in background ? { top: background, bottom: background } : background;
  return {
    backgroundTop: [...checkVector('background', top), 1],
    backgroundBottom: [...checkVector('background', bottom), 1],
  };
}

function describeFog(fog: Required<SceneOptions>['fog']) {
  if (fog === null) return { fogNear: Infinity, fogFar: Infinity };
  fogKeys.check(fog, 'fog');
  return { fogNear: checkAtLeast('fog.near', fog.near, 0), fogFar: checkAbove('fog.far', fog.far, fog.near) };
}

const describers: { [Name in keyof typeof DEFAULTS]: (value: (typeof DEFAULTS)[Name]) => Partial<Frame> } = {
  width: (width) => ({ width: checkCount('width', width, device.limits.maxTextureDimension2D) }),
  height: (height) => ({ height: checkCount('height', height, device.limits.maxTextureDimension2D) }),
  samples: (samples) => ({ samples }),
  view: (view) => ({ view }),
  background: describeBackground,
  camera: (camera) => ({ camera: describeCamera(camera) }),
  lights: describeLights,
  environment: describeEnvironment,
  floor: (floor) => ({ floor: floor === null ? undefined : checkFinite('floor', floor) }),
  fog: describeFog,
};

/** `frame` with the options applied. It copies them, so that changing them afterwards changes nothing. */
export function applyOptions(frame: Partial<Frame>, options: SceneOptions): Frame {
  sceneKeys.check(options, "the scene's options");
  const changed = { ...frame };
  for (const [name, describe] of Object.entries(describers)) {
    const value = options[name as keyof SceneOptions];
    if (value !== undefined) Object.assign(changed, describe(value as never));
  }
  return changed as Frame;
}

export function defaultFrame(): Frame {
  return applyOptions({}, DEFAULTS);
}
