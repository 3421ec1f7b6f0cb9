// scripts/build-environment.js writes the module.

/** Changes with any of the code that decodes or filters a panorama. */
export const version: string;
