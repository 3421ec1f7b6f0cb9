// Which properties of each kind of object are mirrored, besides its transform and children.
import { kindIn, objectClasses } from '../../classes.js';
import type { Reflected } from '../../protocol.js';
import type { PropertySet } from './snapshot.js';

export const COMMON: PropertySet = {
  keys: [
    'name',
    'uuid',
    'visible',
    'castShadow',
    'receiveShadow',
    'frustumCulled',
    'renderOrder',
    'pivot',
    'layers',
  ],
  defaults: {
    name: '',
    visible: true,
    castShadow: false,
    receiveShadow: false,
    frustumCulled: true,
    renderOrder: 0,
  },
};

export const isDrawable = (object: Reflected): boolean =>
  object.isMesh || object.isLine || object.isPoints || object.isSprite;

/** Of a drawable object. They are compared only while it is shown. */
export const DRAWN: PropertySet = {
  keys: [
    ...['geometry', 'material', 'count', 'morphTargetInfluences', 'morphTargetDictionary'],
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
/** The page computes the cascades of a sun's shadow, because the class that does so is an add-on. */
const CASCADES = [
  '_cameras',
  '_matrices',
  '_frustums',
  '_cascadeData',
  '_viewports',
  '_viewportCount',
  '_frameExtents',
];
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
  ClippingGroup: {
    keys: ['isClippingGroup', 'enabled', 'clippingPlanes', 'clipIntersection', 'clipShadows'],
  },
  BatchedMesh: {
    keys: [
      ...['_maxInstanceCount', '_geometryCount', '_matricesTexture', '_colorsTexture'],
      ...['perObjectFrustumCulled', 'sortObjects', 'boundingSphere'],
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
  SunLight: {
    ...light('shadow'),
    nested: { shadow: { ...SHADOW, keys: [...(SHADOW.keys ?? []), ...CASCADES] } },
  },
  LightProbeGrid: light('texture', 'boundingBox', 'resolution'),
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

/**
 * The class of an object's counterpart, or undefined when no class that the mirror has would draw the same. Where
 * `WebGLRenderer` goes by a light's flags, `WebGPURenderer` goes by its class.
 */
export function kindOfObject(object: Reflected, isWebGl: boolean): string | undefined {
  if (object.isClippingGroup) return 'ClippingGroup';
  const kind = kindIn(objectClasses, object);
  if (!object.isLight) return kind;
  if (!isWebGl) return kind === 'Light' || object.isProjectorLight || 'iesMap' in object ? undefined : kind;
  if (object.isSunLight) return 'SunLight';
  return object.isLightProbeGrid ? 'LightProbeGrid' : kind;
}
