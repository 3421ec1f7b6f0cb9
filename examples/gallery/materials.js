// Parameters of `standardMaterial`, by their labels. Each is one of glTF's material extensions.
const GLASS = { transmission: 1, roughness: 0, thickness: 1.1 };

export const MATERIALS = {
  metal: { baseColor: [1, 0.72, 0.3, 1], metallic: 1, roughness: 0.2 },
  anisotropy: {
    baseColor: [0.8, 0.8, 0.82, 1],
    metallic: 1,
    roughness: 0.25,
    anisotropy: 0.85,
    anisotropyRotation: Math.PI / 2,
  },
  clearcoat: { baseColor: [0.55, 0.01, 0.02, 1], metallic: 0.7, roughness: 0.45, clearcoat: 1 },
  sheen: { baseColor: [0.004, 0.008, 0.06, 1], roughness: 1, sheenColor: [0.4, 0.6, 1], sheenRoughness: 0.4 },
  iridescence: {
    baseColor: [0.2, 0.2, 0.2, 1],
    metallic: 1,
    roughness: 0.15,
    iridescence: 1,
    iridescenceIor: 1.8,
    iridescenceThicknessMax: 330,
  },
  'specular, ior': {
    baseColor: [0.01, 0.05, 0.03, 1],
    roughness: 0.25,
    ior: 2,
    specularColor: [0.5, 1.5, 0.9],
  },
  transmission: { ...GLASS, thickness: 0, baseColor: [1, 0.85, 0.5, 1] },
  volume: { ...GLASS, attenuationColor: [0.05, 0.35, 0.9], attenuationDistance: 1 },
  'rough glass': { ...GLASS, roughness: 0.45, attenuationColor: [0.6, 0.9, 0.7], attenuationDistance: 1 },
  dispersion: { ...GLASS, ior: 1.8, dispersion: 4 },
  'diffuse transmission': {
    baseColor: [0.9, 0.85, 0.75, 1],
    roughness: 0.6,
    diffuseTransmission: 0.6,
    diffuseTransmissionColor: [1, 0.4, 0.1],
  },
  emission: {
    baseColor: [0.02, 0.02, 0.02, 1],
    roughness: 0.2,
    emissive: [0.5, 0.08, 1],
    emissiveStrength: 2,
  },
};
