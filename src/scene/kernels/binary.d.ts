// scripts/build-kernels.js writes this module.

/** The kernels' WebAssembly, as base64. */
export const binary: string;
/** The byte of it that says whether the memory which it imports is shared. */
export const sharedFlagAt: number;
