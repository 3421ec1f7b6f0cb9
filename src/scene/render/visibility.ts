// Decides what the camera sees, and in which order to draw it.
import { setting } from '../../core.js';
import { BOX, Extent, isMirrored, transformBox } from '../affine.js';
import { Placement } from '../animation/poser.js';
import type { Frame } from './frame.js';
import { DrawItems } from './items.js';
import { type Proxies, placementOf, type RankedMesh } from './proxies.js';

/** Puts copies of a mesh side by side, and among them those that wind the same way. */
export function stateKey(mesh: RankedMesh, state: Float64Array, placement: number): number {
  return (mesh.rank << 1) | (isMirrored(state, placement) ? 1 : 0);
}

export class Visibility {
  readonly opaque = new DrawItems();
  /** From back to front. */
  readonly blended = new DrawItems();
  /** Around all parts, and around those that are seen, in the camera's space. */
  readonly whole = new Extent();
  readonly seen = new Extent();

  private readonly box = new Float64Array(BOX);
  private readonly depth = new Float32Array(1);
  private readonly depthBits = new Int32Array(this.depth.buffer);

  find(proxies: Proxies, frame: Frame): void {
    const { opaque, blended, whole, seen, box, depth, depthBits } = this;
    const { viewFromWorld, slope, halfHeight, near, far } = frame.camera;
    const aspect = frame.width / frame.height;
    const culls = setting('scene.culling');
    opaque.count = blended.count = 0;
    whole.clear();
    seen.clear();
    for (let id = 0; id < proxies.length; id++) {
      const proxy = proxies[id];
      if (proxy === undefined) continue;
      const { state } = proxy;
      const { parts } = proxy.model;
      for (let part = 0; part < parts.length; part++) {
        const placement = placementOf(part);
        transformBox(box, 0, viewFromWorld, 0, state, placement + Placement.box);
        whole.addBox(box, 0);
        const deepest = box[5] - box[2];
        const reach = halfHeight + slope * deepest;
        // Written so that a box which is not a number is never seen.
        const isSeen =
          deepest > near &&
          -box[2] - box[5] < far &&
          Math.abs(box[0]) - box[3] <= reach * aspect &&
          Math.abs(box[1]) - box[4] <= reach;
        if (isSeen) seen.addBox(box, 0);
        else if (culls || Number.isNaN(deepest)) continue;
        const { alphaMode } = parts[part];
        if (alphaMode !== 'blend') opaque.add(id, part, stateKey(parts[part], state, placement));
        if (alphaMode === 'blend' || alphaMode === 'mixed') {
          // The bits of a float that is not negative rise with its value.
          depth[0] = Math.max(-box[2], 0);
          blended.add(id, part, 0x7fffffff - depthBits[0]);
        }
      }
    }
    opaque.sort();
    blended.sort();
  }
}
