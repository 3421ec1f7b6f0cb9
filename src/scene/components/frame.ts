import { BOX, transformBox } from '../affine.js';
import type { Frame } from '../render/frame.js';
import type { ComponentFrame } from './api.js';
import type { Box } from './mesh-api.js';

const viewed = new Float64Array(BOX);

export function componentFrameOf({ time, width, height, camera }: Frame): ComponentFrame {
  const { viewFromWorld: view, slope, halfHeight } = camera;
  return {
    ...{ time, width, height },
    eye: camera.eye.slice(),
    right: view.slice(0, 3),
    up: view.slice(4, 7),
    back: view.slice(8, 11),
    pixelsPerUnit({ min, max }: Box): number {
      for (let axis = 0; axis < 3; axis++) {
        viewed[axis] = (min[axis] + max[axis]) / 2;
        viewed[3 + axis] = (max[axis] - min[axis]) / 2;
      }
      transformBox(viewed, 0, view, 0, viewed, 0);
      return height / 2 / (halfHeight + slope * Math.max(-viewed[2] - viewed[5], 0));
    },
  };
}
