import * as v from 'valibot';
import { numberOr, vector3, vector4 } from '../schema-parts.js';
import { textureInfo } from '../texture-info.js';
import { defineExtension } from './extension.js';

/** The older alternative to metallic-roughness. `ModelMaterial.specular` says how a model represents it. */
export const specularGlossiness = defineExtension({
  name: 'KHR_materials_pbrSpecularGlossiness',
  schemas: {
    material: v.object({
      diffuseFactor: v.optional(vector4, [1, 1, 1, 1]),
      diffuseTexture: v.optional(textureInfo),
      specularFactor: v.optional(vector3, [1, 1, 1]),
      glossinessFactor: numberOr(1),
      specularGlossinessTexture: v.optional(textureInfo),
    }),
  },
  readMaterial(json, material, { isRequired, hasMetallicRoughness }) {
    // A material that has both is drawn as metallic-roughness, unless the file requires this extension.
    if (hasMetallicRoughness && !isRequired) return;
    material.baseColor = json.diffuseFactor;
    material.metallic = 0;
    material.roughness = 1 - json.glossinessFactor;
    material.specular = json.specularFactor;
    material.maps.baseColorMap = json.diffuseTexture;
    material.maps.metallicRoughnessMap = json.specularGlossinessTexture;
  },
});
