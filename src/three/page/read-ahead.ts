// By the next frame a large scene has left the CPU's caches, and the walk, which does much for each object, would wait
// for one object's memory at a time. These loops do next to nothing, so the CPU fetches many objects at once, and
// the walk then finds them near (benchmarks: three-meshes, three-foxes).
import type { Reflected } from '../protocol.js';
import type { ObjectLink } from './object.js';

export class ReadAhead {
  /** Kept, so that the compiler cannot drop the reads. */
  checksum = 0;
  readonly #links: ObjectLink[] = [];
  // Apart, because a property's read is several times slower once it has met more than four classes.
  readonly #nodes: Reflected[] = [];
  readonly #drawn: Reflected[] = [];
  /** A position, a quaternion and a scale for each link. */
  readonly #parts: Reflected[] = [];

  constructor(root: ObjectLink) {
    this.#add(root);
  }

  #add(link: ObjectLink): void {
    const { object } = link;
    if (link.hasShortCut) {
      this.#links.push(link);
      (object.geometry === undefined ? this.#nodes : this.#drawn).push(object);
      this.#parts.push(object.position, object.quaternion, object.scale);
    }
    for (const child of link.children) this.#add(child);
  }

  read(): void {
    const [links, nodes, drawn, parts] = [this.#links, this.#nodes, this.#drawn, this.#parts];
    let sum = 0;
    for (let i = 0; i < links.length; i++) {
      const { isPlacedInParts, children } = links[i];
      if (isPlacedInParts && children.length > 0 && children[0] !== links[i]) sum++;
    }
    for (let i = 0; i < nodes.length; i++) {
      const { pivot, layers, children } = nodes[i];
      if (pivot === null && layers.mask !== 0 && children.length > 0 && children[0] !== nodes[i]) sum++;
    }
    for (let i = 0; i < drawn.length; i++) {
      const { pivot, layers, count, children } = drawn[i];
      if (pivot === null && layers.mask !== 0 && count !== 0 && children.length > 0) sum++;
    }
    for (let i = 0; i < parts.length; i += 3) sum += parts[i].x + parts[i + 1]._w + parts[i + 2].z;
    this.checksum = sum;
  }
}
