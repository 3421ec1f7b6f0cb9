import { defineSettings } from '../core.js';

const settings = defineSettings(({ choice, flag, integer }) => ({
  'scene.instancing': flag(true, 'live', 'Draw the copies of a mesh with one instanced draw.'),
  'scene.culling': flag(true, 'live', 'Leave out what lies outside the view.'),
  'scene.lightCulling': flag(
    true,
    'live',
    'Among many lights, shade each pixel with only those that can reach it.',
  ),
  'scene.shadowSize': choice(
    0,
    [0, 256, 512, 1024, 2048, 4096],
    'live',
    "Width and height of the shadow map; 0 follows the picture's size.",
  ),
  'scene.skin': choice(
    'auto',
    ['auto', 'cpu', 'gpu'],
    'live',
    'Where models added from now on are skinned and morphed; auto takes the GPU, unless it is software.',
  ),
  'scene.gpuSkin': choice(
    'compute',
    ['compute', 'vertex'],
    'live',
    'GPU skinning for models added from now on: a compute pass into a cache, or the vertex shader.',
  ),
  'scene.skinTaskVertices': integer(
    16_384,
    [1, 2 ** 30],
    'live',
    'Fewest vertices of CPU skinning, or as much posing or culling, that are worth a task of their own.',
  ),
}));

declare module '../base/settings/table.js' {
  interface SettingsTable extends Readonly<typeof settings> {}
}
