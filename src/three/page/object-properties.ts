// Which properties of each kind of object are mirrored, besides its transform and children.
import { kindIn, objectClasses } from '../classes.js';
import type { Reflected } from '../protocol.js';
import type { PropertySet } from './snapshot.js';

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
export const COMMON: PropertySet = { keys: [...COMMON_KEYS, 'layers'] };
export const DRAWN: PropertySet = {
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
const CAMERA: PropertySet = { keys: [...LENS, 'matrixWorldInverse', 'viewport', 'cameras'] };

const SHADOW: PropertySet = {
  keys: [
    ...['camera', 'intensity', 'bias', 'normalBias', 'radius', 'blurSamples', 'mapSize', 'mapType'],
    ...['autoUpdate', 'focus', 'aspect', 'biasNode', 'filterNode', 'shadowNode'],
  ],
  nested: { camera: { keys: [...LENS, 'layers'] } },
};
const light = (...keys: string[]): PropertySet => ({
  keys: ['color', 'intensity', ...keys],
  nested: { shadow: SHADOW },
});

const CLASS_PROPERTIES: Record<string, PropertySet> = {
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

/**
 * The properties of a class beyond the common ones. An object with a hook also sends its `userData`, for the hook to
 * read.
 */
export function classPropertiesOf(kind: string, hasHook: boolean): PropertySet | undefined {
  const properties: PropertySet | undefined = CLASS_PROPERTIES[kind];
  return hasHook ? { ...properties, keys: [...(properties?.keys ?? []), 'userData'] } : properties;
}

/** The class of an object's copy, or undefined when no class that the mirror has would draw the same. */
export function kindOfObject(object: Reflected): string | undefined {
  if (object.isBatchedMesh || object.isClippingGroup || object.isLightProbeGrid) return undefined;
  if (object.isProjectorLight || 'iesMap' in object) return undefined;
  const kind = kindIn(objectClasses, object);
  return object.isLight && kind === 'Object3D' ? undefined : kind;
}
