// Which properties of each kind of object are mirrored, besides its transform and children.
import { kindIn, objectClasses } from '../classes.js';
import type { Reflected } from '../protocol.js';
import type { Shape } from './snapshot.js';

const COMMON_KEYS = [
  'name',
  'uuid',
  'visible',
  'castShadow',
  'receiveShadow',
  'frustumCulled',
  'renderOrder',
  'pivot',
];
export const COMMON: Shape = { keys: [...COMMON_KEYS, 'layers'] };
export const DRAWN: Shape = {
  keys: [
    ...COMMON_KEYS,
    ...['layers', 'geometry', 'material', 'count', 'morphTargetInfluences', 'morphTargetDictionary'],
    ...['customDepthMaterial', 'customDistanceMaterial'],
  ],
};

const LENS = [
  ...['near', 'far', 'zoom', 'view', 'fov', 'aspect', 'focus', 'filmGauge', 'filmOffset'],
  ...['left', 'right', 'top', 'bottom', 'up'],
  ...['projectionMatrix', 'projectionMatrixInverse', 'coordinateSystem', '_reversedDepth'],
];
const CAMERA: Shape = { keys: [...LENS, 'matrixWorldInverse', 'viewport', 'cameras'] };

const SHADOW: Shape = {
  keys: [
    ...['camera', 'intensity', 'bias', 'normalBias', 'radius', 'blurSamples', 'mapSize', 'mapType'],
    ...['autoUpdate', 'focus', 'aspect', 'biasNode', 'filterNode', 'shadowNode'],
  ],
  parts: { camera: { keys: [...LENS, 'layers'] } },
};
const light = (...keys: string[]): Shape => ({
  keys: ['color', 'intensity', ...keys],
  parts: { shadow: SHADOW },
});

const PARTICULAR: Record<string, Shape> = {
  Scene: {
    keys: [
      ...[
        'background',
        'backgroundBlurriness',
        'backgroundIntensity',
        'backgroundRotation',
        'backgroundNode',
      ],
      ...['environment', 'environmentIntensity', 'environmentRotation', 'environmentNode'],
      ...['fog', 'fogNode', 'overrideMaterial'],
    ],
  },
  InstancedMesh: { keys: ['instanceMatrix', 'instanceColor', 'morphTexture', 'boundingSphere'] },
  SkinnedMesh: { keys: ['skeleton', 'bindMode', 'bindMatrix', 'boundingSphere'] },
  Sprite: { keys: ['center'] },
  AmbientLight: light(),
  DirectionalLight: light('target', 'shadow'),
  HemisphereLight: light('groundColor'),
  LightProbe: light('sh'),
  PointLight: light('distance', 'decay', 'shadow'),
  RectAreaLight: light('width', 'height'),
  SpotLight: light('target', 'distance', 'angle', 'penumbra', 'decay', 'map', 'shadow', 'colorNode'),
  ArrayCamera: CAMERA,
  PerspectiveCamera: CAMERA,
  OrthographicCamera: CAMERA,
  Camera: CAMERA,
};

export function particularShape(kind: string, hasHook: boolean): Shape | undefined {
  const shape: Shape | undefined = PARTICULAR[kind];
  return hasHook ? { ...shape, keys: [...(shape?.keys ?? []), 'userData'] } : shape;
}

/** The class of an object's counterpart, or nothing when no class would draw the same. */
export function kindOfObject(object: Reflected): string | undefined {
  if (object.isBatchedMesh || object.isClippingGroup || object.isLightProbeGrid) return undefined;
  if (object.isProjectorLight || 'iesMap' in object) return undefined;
  const kind = kindIn(objectClasses, object);
  return object.isLight && kind === 'Object3D' ? undefined : kind;
}
