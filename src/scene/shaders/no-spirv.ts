/** A page has no Vulkan, so its bundle takes this in place of the SPIR-V that the build compiles. */
export const spirvOf = (_hash: string): Uint32Array | undefined => undefined;
