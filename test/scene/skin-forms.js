/** The values of `scene.skin` and `scene.gpuSkin` for each place where meshes are deformed. */
const SETTINGS = {
  'on the CPU': ['cpu', 'compute'],
  'in a compute pass': ['gpu', 'compute'],
  'in the vertex shader': ['gpu', 'vertex'],
};

export const FORMS = Object.keys(SETTINGS);

/** For the models that are added from now on. */
export function skinIn(runtime, form) {
  runtime.set('scene.skin', SETTINGS[form][0]);
  runtime.set('scene.gpuSkin', SETTINGS[form][1]);
}
