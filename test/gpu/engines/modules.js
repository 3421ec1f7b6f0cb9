export const DAWN = 'webgpu';
/** `GPU_MODULE=webgpu` puts Dawn on both sides, which tells a fault in a scene from one of ours. */
export const UNDER_TEST = process.env.GPU_MODULE ?? 'renderpipe/gpu';

/** Loads `renderpipe/gpu` or Dawn, and installs its globals. Import an engine afterwards: some read them as they load. */
export async function installModule(name) {
  const { create, installGlobals, createCanvas } = await import(name === DAWN ? './dawn.js' : name);
  installGlobals(create([]));
  return { createCanvas };
}
