// Decides what the camera sees.
import { setting } from '../../core.js';
import { Extent } from '../affine.js';
import { kernels } from '../kernels/kernels.js';
import { Frustum } from '../kernels/layouts.js';
import { Culler } from './culler.js';
import type { Frame } from './frame.js';

export class Visibility {
  readonly culler = new Culler('view');
  /** Around all rows, in the camera's space. Of those that are seen, only the depths are known. */
  readonly whole = new Extent();
  readonly seen = new Extent();

  /** Call `measure` once the culler has run. */
  aim(frame: Frame): Culler {
    const { camera, width, height } = frame;
    const { culler } = this;
    const { floats, words } = kernels();
    const at = culler.aim(camera.eye, camera.viewFromWorld, frame);
    floats[at + Frustum.slope] = camera.slope;
    floats[at + Frustum.halfHeight] = camera.halfHeight;
    floats[at + Frustum.aspect] = width / height;
    floats[at + Frustum.near] = camera.near;
    floats[at + Frustum.far] = camera.far;
    words[at + Frustum.keepsAll] = setting('scene.culling') ? 0 : -1;
    return culler;
  }

  measure(): void {
    const { seen } = this;
    this.culler.measure(seen, this.whole);
    seen.min.fill(0, 0, 2);
    seen.max.fill(0, 0, 2);
  }
}
