// The glTF extensions that the loader supports. A file that requires any other is refused.
//
// To add one, write a file here with `defineExtension`, and add it to the table. An extension of materials or textures
// needs no more, since the loader calls its hooks: materials-unlit.ts is the smallest example, and one that only adds
// factors and maps is a table for `defineLobe`. Any other exports functions for the step of the loader that it
// changes, as lights-punctual.ts does for nodes.ts.

import { animationPointer } from './animation-pointer.js';
import { dracoMeshCompression } from './draco-mesh-compression.js';
import type { Extension } from './extension.js';
import { lightsPunctual } from './lights-punctual.js';
import { anisotropy } from './materials-anisotropy.js';
import { clearcoat } from './materials-clearcoat.js';
import { diffuseTransmission } from './materials-diffuse-transmission.js';
import { dispersion } from './materials-dispersion.js';
import { emissiveStrength } from './materials-emissive-strength.js';
import { ior } from './materials-ior.js';
import { iridescence } from './materials-iridescence.js';
import { sheen } from './materials-sheen.js';
import { specular } from './materials-specular.js';
import { specularGlossiness } from './materials-specular-glossiness.js';
import { transmission } from './materials-transmission.js';
import { unlit } from './materials-unlit.js';
import { materialsVariants } from './materials-variants.js';
import { volume } from './materials-volume.js';
import { meshGpuInstancing } from './mesh-gpu-instancing.js';
import { meshQuantization } from './mesh-quantization.js';
import { extMeshoptCompression, khrMeshoptCompression } from './meshopt-compression.js';
import { nodeVisibility } from './node-visibility.js';
import { textureAvif } from './texture-avif.js';
import { textureBasisu } from './texture-basisu.js';
import { textureTransform } from './texture-transform.js';
import { textureWebp } from './texture-webp.js';

/** Materials are changed in this order, and a texture uses the first image that it is given. */
export const EXTENSIONS: readonly Extension[] = [
  dracoMeshCompression,
  extMeshoptCompression,
  khrMeshoptCompression,
  meshQuantization,
  lightsPunctual,
  meshGpuInstancing,
  nodeVisibility,
  animationPointer,
  unlit,
  specularGlossiness,
  emissiveStrength,
  clearcoat,
  sheen,
  specular,
  ior,
  transmission,
  volume,
  dispersion,
  iridescence,
  anisotropy,
  diffuseTransmission,
  materialsVariants,
  textureTransform,
  textureWebp,
  textureAvif,
  textureBasisu,
];
