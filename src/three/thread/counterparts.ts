// Makes the counterparts whose classes are not simply three.js's.
import * as three from 'three';
import {
  bufferClasses,
  geometryClasses,
  materialClasses,
  objectClasses,
  targetClasses,
  textureClasses,
  valueClasses,
} from '../classes.js';
import type { Reflected } from '../protocol.js';

/** With no arguments, the constructors of drawn objects would each make a geometry and a material. */
const noGeometry = new three.BufferGeometry();
const noMaterial = new three.MeshBasicMaterial({ visible: false });

/** The page sends its instances as an array, and sometimes the draws that it has sorted itself. */
class Batch extends three.BatchedMesh {
  #hasPagesDraws = false;

  constructor() {
    super(1, 1, 1, noMaterial);
  }

  /** For each instance, its geometry or -1. */
  set instances(geometries: Int32Array) {
    const batch = this as Reflected;
    batch._instanceInfo = Array.from(geometries, (geometryIndex) => ({
      active: true,
      visible: geometryIndex >= 0,
      geometryIndex,
    }));
    batch._visibilityChanged = true;
  }

  set drawOrder(instances: Uint32Array) {
    const { _indirectTexture: texture } = this as Reflected;
    texture.image.data.set(instances);
    texture.needsUpdate = this.#hasPagesDraws = true;
  }

  /** Makes room for as many draws as the page's has. */
  fit(): void {
    const batch = this as Reflected;
    if (batch._multiDrawCounts.length === this.maxInstanceCount) return;
    const fresh: Reflected = new three.BatchedMesh(this.maxInstanceCount, 1, 1, noMaterial);
    batch._indirectTexture.dispose();
    for (const key in fresh)
      if (ArrayBuffer.isView(fresh[key]) || key === '_indirectTexture') batch[key] = fresh[key];
    batch._visibilityChanged = true;
  }

  override onBeforeRender(...args: Parameters<three.BatchedMesh['onBeforeRender']>): void {
    if (!this.#hasPagesDraws) super.onBeforeRender(...args);
    this.#hasPagesDraws = false;
  }

  /** The geometry and the other textures are counterparts of their own. */
  override dispose(): this {
    (this as Reflected)._indirectTexture.dispose();
    return this;
  }
}

/** The page computes its cascades. */
function createSunLight(): Reflected {
  const shadow: Reflected = Object.assign(new three.DirectionalLight().shadow, {
    isDirectionalLightShadow: false,
    updateMatrices() {},
    getCamera: (cascade = 0) => shadow._cameras[cascade],
    getMatrix: (cascade = 0) => shadow._matrices[cascade],
    getFrustum: (cascade = 0) => shadow._frustums[cascade],
  });
  return Object.assign(new objectClasses.Light(), {
    type: 'SunLight',
    isSunLight: true,
    shadow,
    dispose: () => shadow.dispose(),
  });
}

const CLASSES: Reflected = {
  ...{ ...objectClasses, ...materialClasses, ...textureClasses, ...targetClasses },
  ...{ ...geometryClasses, ...bufferClasses, ...valueClasses },
  ...{ Array, Object, Skeleton: three.Skeleton, UniformsGroup: three.UniformsGroup },
  InterleavedBufferAttribute: three.InterleavedBufferAttribute,
  GLBufferAttribute: three.GLBufferAttribute,
  // Its name depends on the release.
  Source: new three.Texture().source.constructor,
  BatchedMesh: Batch,
  ClippingGroup: three.Group,
};

export function construct(kind: string, args: unknown[] = []): Reflected {
  if (kind === 'SunLight') return createSunLight();
  if (kind === 'LightProbeGrid') return Object.assign(new objectClasses.Light(), { isLightProbeGrid: true });
  if (kind === 'CompressedCubeTexture') args = [[{ width: 1, height: 1 }]];
  if (/^(.*Mesh|Line|LineLoop|LineSegments|Points)$/.test(kind)) args = [noGeometry, noMaterial, 0];
  const made = new CLASSES[kind](...args);
  // A video's frames come as images.
  if (made.isTexture) made.update = () => {};
  return made;
}

/** Has a material repeat what the page's onBeforeCompile did, which `shaderPatch` holds. */
export function followShaderPatch(material: Reflected): void {
  if (Object.hasOwn(material, 'onBeforeCompile')) return;
  material.customProgramCacheKey = () => material.shaderPatch?.cacheKey ?? '';
  material.onBeforeCompile = (shader: Reflected) => {
    const { parameters, uniforms } = material.shaderPatch ?? {};
    Object.assign(shader, parameters);
    if (!uniforms) return;
    shader.uniforms = { ...shader.uniforms };
    for (const name in uniforms) {
      // The patch may be replaced while this program is still in use.
      const current = (): Reflected => material.shaderPatch?.uniforms?.[name] ?? uniforms[name];
      shader.uniforms[name] = {
        get value(): unknown {
          return current()?.value;
        },
        set value(value: unknown) {
          current().value = value;
        },
      };
    }
  };
}
