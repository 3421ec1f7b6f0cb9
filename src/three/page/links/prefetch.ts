// Brings a scene's objects into the CPU's caches just before the walk. By the next frame a large scene has left them,
// and the walk does so much for each object that it would wait for one cache miss at a time. These loops do next to
// nothing, so the CPU overlaps many misses (benchmarks: three-meshes, three-foxes).
import type { Reflected } from '../../protocol.js';
import type { ObjectLink } from './object.js';

export class Prefetcher {
  /** Kept, so that the compiler cannot drop the reads. */
  checksum = 0;
  readonly #links: ObjectLink[] = [];
  // Two arrays, because V8 reads a property several times slower at a site that has seen more than four classes.
  readonly #nodes: Reflected[] = [];
  readonly #drawn: Reflected[] = [];
  /** A position, a quaternion and a scale for each link. */
  readonly #trs: Reflected[] = [];

  constructor(root: ObjectLink) {
    this.#add(root);
  }

  #add(link: ObjectLink): void {
    const { object } = link;
    if (link.hasFastPath) {
      this.#links.push(link);
      (object.geometry === undefined ? this.#nodes : this.#drawn).push(object);
      this.#trs.push(object.position, object.quaternion, object.scale);
    }
    for (const child of link.children) this.#add(child);
  }

  read(): void {
    const [links, nodes, drawn, trs] = [this.#links, this.#nodes, this.#drawn, this.#trs];
    let sum = 0;
    for (let i = 0; i < links.length; i++) {
      const { isSentAsTrs, children } = links[i];
      if (isSentAsTrs && children.length > 0 && children[0] !== links[i]) sum++;
    }
    for (let i = 0; i < nodes.length; i++) {
      const { pivot, layers, children } = nodes[i];
      if (!pivot && layers.mask !== 0 && children.length > 0 && children[0] !== nodes[i]) sum++;
    }
    for (let i = 0; i < drawn.length; i++) {
      const { pivot, layers, count, children } = drawn[i];
      if (!pivot && layers.mask !== 0 && count !== 0 && children.length > 0) sum++;
    }
    for (let i = 0; i < trs.length; i += 3) sum += trs[i].x + trs[i + 1]._w + trs[i + 2].z;
    this.checksum = sum;
  }
}
