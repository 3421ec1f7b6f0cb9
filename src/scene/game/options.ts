// Checks a scene's options, and turns them into the frame description that the render thread reads.
import { vec3d } from 'wgpu-matrix';
import { device } from '../../core.js';
import { facingAffine } from '../affine.js';
import type { Background, Camera, SceneOptions } from '../picture-api.js';
import type { CameraFrame, Frame } from '../render/frame.js';
import {
  checkAbove,
  checkAtLeast,
  checkCount,
  checkDirection,
  checkFinite,
  checkPositive,
  checkVector,
  refuse,
} from './checks.js';
import { type DescribedEnvironment, describeEnvironment } from './environment.js';
import { cameraKeys, fogKeys, gradientKeys } from './keys.js';
import { layerMask } from './layers.js';
import { type DescribedLight, describeLights, type Lighting } from './lights.js';

/** A frame, but for what is known only when it is drawn. */
export type Described = Omit<Frame, keyof Lighting | 'margin' | 'time' | 'environmentTextures'> &
  DescribedEnvironment & {
    /** Absent until they are given. */
    readonly lights?: readonly DescribedLight[];
    readonly shadows: boolean;
  };

export const lightsOf = ({ lights, ownLights }: Described): readonly DescribedLight[] => lights ?? ownLights;

export const DEFAULT_OPTIONS: Required<Omit<SceneOptions, 'lights'>> = {
  width: 1280,
  height: 720,
  samples: 4,
  view: 'lit',
  background: { top: [0.56, 0.61, 0.69], bottom: [0.8, 0.81, 0.83] },
  camera: { eye: [0, 0, 5], target: [0, 0, 0] },
  environment: {},
  exposure: 1,
  toneMapping: 'neutral',
  shadows: true,
  floor: null,
  floorShadow: 'soft',
  fog: null,
  layers: [0],
};

export function describeCamera(camera: Camera): CameraFrame {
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

function describeBackground(background: Background) {
  if (background === 'transparent' || background === 'environment') {
    const showsEnvironment = background === 'environment';
    const color = [0, 0, 0, Number(showsEnvironment)];
    return { showsEnvironment, backgroundTop: color, backgroundBottom: color };
  }
  if (typeof background !== 'object' || background === null)
    refuse('background', background, '"transparent", "environment", a colour or a gradient');
  if (!('length' in background)) gradientKeys.check(background, 'background');
  const { top, bottom } = 'length' in background ? { top: background, bottom: background } : background;
  return {
    showsEnvironment: false,
    backgroundTop: [...checkVector('background', top), 1],
    backgroundBottom: [...checkVector('background', bottom), 1],
  };
}

function checkExposure(exposure: number): number {
  const isInRange = typeof exposure === 'number' && exposure >= 1e-12 && exposure <= 1e12;
  return isInRange ? exposure : refuse('exposure', exposure, 'a factor from 1e-12 to 1e12');
}

function describeFog(fog: Required<SceneOptions>['fog']) {
  if (fog === null) return { fogNear: Infinity, fogFar: Infinity };
  fogKeys.check(fog, 'fog');
  return { fogNear: checkAtLeast('fog.near', fog.near, 0), fogFar: checkAbove('fog.far', fog.far, fog.near) };
}

const describers: {
  [Name in keyof Required<SceneOptions>]: (value: Required<SceneOptions>[Name]) => Partial<Described>;
} = {
  width: (width) => ({ width: checkCount('width', width, device.limits.maxTextureDimension2D) }),
  height: (height) => ({ height: checkCount('height', height, device.limits.maxTextureDimension2D) }),
  samples: (samples) => ({ samples }),
  view: (view) => ({ view }),
  background: describeBackground,
  camera: (camera) => ({ camera: describeCamera(camera) }),
  lights: (lights) => ({ lights: describeLights(lights) }),
  environment: describeEnvironment,
  exposure: (exposure) => ({ exposure: checkExposure(exposure) }),
  toneMapping: (toneMapping) => ({ toneMapping }),
  shadows: (shadows) => ({ shadows }),
  floor: (floor) => ({ floor: floor === null ? undefined : checkFinite('floor', floor) }),
  floorShadow: (floorShadow) => ({ floorShadow }),
  fog: describeFog,
  layers: (layers) => ({ layers: layerMask('layers', layers) }),
};

/** For options whose keys have been checked. It copies them, so that changing them afterwards changes nothing. */
export function describeOptions(options: SceneOptions): Partial<Described> {
  const described = {};
  for (const [name, describe] of Object.entries(describers)) {
    const value = options[name as keyof SceneOptions];
    if (value !== undefined) Object.assign(described, describe(value as never));
  }
  return described;
}

export const defaultOptions = (): Described => describeOptions(DEFAULT_OPTIONS) as Described;
