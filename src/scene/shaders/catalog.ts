import { particleShaders } from '../particles/shaders.js';
import { skinningShaders } from '../skeletal/shaders.js';
import { meshShaders } from './mesh.js';
import { rowShaders } from './rows.js';
import { screenShaders } from './screen.js';

/** The WGSL of every shader of the scene, by name. The build compiles each into spirv.js. */
export function listShaders(): Record<string, string> {
  return {
    ...meshShaders(),
    ...rowShaders(),
    ...screenShaders(),
    ...skinningShaders(),
    ...particleShaders(),
  };
}
