import { flag } from './kinds.js';

export const sceneSettings = {
  'scene.instancing': flag(true, 'live', 'Draw the copies of a mesh with one instanced draw.'),
};
