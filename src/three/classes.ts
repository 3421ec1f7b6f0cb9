// The classes that the mirror can build, by name. In each table a subclass comes before its base class, because
// `kindIn` takes the first match.
import * as three from 'three';
import type { Reflected } from './protocol.js';

export type Classes = Record<string, new (...args: never[]) => object>;

export const objectClasses: Classes = {
  Scene: three.Scene,
  Group: three.Group,
  Bone: three.Bone,
  BatchedMesh: three.BatchedMesh,
  InstancedMesh: three.InstancedMesh,
  SkinnedMesh: three.SkinnedMesh,
  Mesh: three.Mesh,
  LineLoop: three.LineLoop,
  LineSegments: three.LineSegments,
  Line: three.Line,
  Points: three.Points,
  Sprite: three.Sprite,
  AmbientLight: three.AmbientLight,
  DirectionalLight: three.DirectionalLight,
  HemisphereLight: three.HemisphereLight,
  LightProbe: three.LightProbe,
  PointLight: three.PointLight,
  RectAreaLight: three.RectAreaLight,
  SpotLight: three.SpotLight,
  Light: three.Light as unknown as Classes[string],
  ArrayCamera: three.ArrayCamera,
  PerspectiveCamera: three.PerspectiveCamera,
  OrthographicCamera: three.OrthographicCamera,
  Camera: three.Camera,
  Object3D: three.Object3D,
};

export const materialClasses: Classes = {
  LineDashedMaterial: three.LineDashedMaterial,
  LineBasicMaterial: three.LineBasicMaterial,
  MeshBasicMaterial: three.MeshBasicMaterial,
  MeshDepthMaterial: three.MeshDepthMaterial,
  MeshDistanceMaterial: three.MeshDistanceMaterial,
  MeshLambertMaterial: three.MeshLambertMaterial,
  MeshMatcapMaterial: three.MeshMatcapMaterial,
  MeshNormalMaterial: three.MeshNormalMaterial,
  MeshPhongMaterial: three.MeshPhongMaterial,
  MeshPhysicalMaterial: three.MeshPhysicalMaterial,
  MeshStandardMaterial: three.MeshStandardMaterial,
  MeshToonMaterial: three.MeshToonMaterial,
  PointsMaterial: three.PointsMaterial,
  RawShaderMaterial: three.RawShaderMaterial,
  ShaderMaterial: three.ShaderMaterial,
  ShadowMaterial: three.ShadowMaterial,
  SpriteMaterial: three.SpriteMaterial,
};

export const textureClasses: Classes = {
  CompressedArrayTexture: three.CompressedArrayTexture,
  CompressedCubeTexture: three.CompressedCubeTexture,
  CompressedTexture: three.CompressedTexture,
  CubeTexture: three.CubeTexture,
  Data3DTexture: three.Data3DTexture,
  DataArrayTexture: three.DataArrayTexture,
  DataTexture: three.DataTexture,
  DepthTexture: three.DepthTexture,
  FramebufferTexture: three.FramebufferTexture,
  Texture: three.Texture,
};

/** Flags tell cubes, arrays and volumes apart, and are mirrored like other properties. */
export const targetClasses: Classes = {
  WebGLRenderTarget: three.WebGLRenderTarget,
  RenderTarget: three.RenderTarget,
};

export const geometryClasses: Classes = {
  InstancedBufferGeometry: three.InstancedBufferGeometry,
  BufferGeometry: three.BufferGeometry,
};

export const bufferClasses: Classes = {
  Float16BufferAttribute: three.Float16BufferAttribute,
  InstancedBufferAttribute: three.InstancedBufferAttribute,
  BufferAttribute: three.BufferAttribute,
  InstancedInterleavedBuffer: three.InstancedInterleavedBuffer,
  InterleavedBuffer: three.InterleavedBuffer,
};

/** Classes that are copied by value, as part of the object that refers to them. They have no id. */
export const valueClasses: Classes = {
  Box3: three.Box3,
  Color: three.Color,
  Euler: three.Euler,
  Fog: three.Fog,
  FogExp2: three.FogExp2,
  Frustum: three.Frustum,
  Layers: three.Layers,
  Matrix2: three.Matrix2,
  Matrix3: three.Matrix3,
  Matrix4: three.Matrix4,
  Plane: three.Plane,
  Quaternion: three.Quaternion,
  Sphere: three.Sphere,
  SphericalHarmonics3: three.SphericalHarmonics3,
  Uniform: three.Uniform,
  Vector2: three.Vector2,
  Vector3: three.Vector3,
  Vector4: three.Vector4,
};

/** Three.js's global settings. The shaders are missing where a bundler aliases "three" to "three/webgpu". */
export const globals: Reflected = {
  ColorManagement: three.ColorManagement,
  ShaderChunk: three.ShaderChunk ?? {},
  ShaderLib: three.ShaderLib ?? {},
  UniformsLib: three.UniformsLib ?? {},
  /** Set on a page. With `threads: 'none'` the mirror may share these objects, and must then leave them alone. */
  areThePages: false,
};

/**
 * The name of an object's class. Testing flags such as `isMeshBasicMaterial` also matches the node material of that
 * kind.
 */
export function kindIn(classes: Classes, object: Reflected): string | undefined {
  for (const kind in classes)
    if (object[`is${kind}`] === true || object instanceof classes[kind]) return kind;
  return undefined;
}
