/** The SPIR-V of each shader in the catalog, as base64. Written by scripts/build-shaders.js. */
export declare const spirv: Record<string, string>;
