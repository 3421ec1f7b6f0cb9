// The glTF extensions that the loader supports. A file that requires any other is refused.
//
// To add one, write a file here with `defineExtension`, and add it to the table. An extension of materials or textures
// needs no more, since the loader calls its hooks: materials-emissive-strength.ts is the smallest example. Any other
// exports functions for the step of the loader that it changes, as lights-punctual.ts does for nodes.ts.
import { dracoMeshCompression } from './draco-mesh-compression.js';
import type { Extension } from './extension.js';
import { lightsPunctual } from './lights-punctual.js';
import { emissiveStrength } from './materials-emissive-strength.js';
import { specularGlossiness } from './materials-specular-glossiness.js';
import { unlit } from './materials-unlit.js';
import { meshGpuInstancing } from './mesh-gpu-instancing.js';
import { meshQuantization } from './mesh-quantization.js';
import { extMeshoptCompression, khrMeshoptCompression } from './meshopt-compression.js';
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
  unlit,
  specularGlossiness,
  emissiveStrength,
  textureTransform,
  textureWebp,
  textureAvif,
  textureBasisu,
];
