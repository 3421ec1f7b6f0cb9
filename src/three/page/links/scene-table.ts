// The objects under one root, and the walk over them. Plain meshes and nodes are compared as rows. An object is *due*,
// and is compared in full by its link, if its row shows a change or if it is of a kind that has no row.
import type { LinkTable } from './link.js';
import type { ObjectLink } from './object.js';
import { Rows } from './rows.js';
import type { WalkContext } from './walk-context.js';

export class SceneTable {
  readonly nodes = new Rows<ObjectLink>();
  readonly drawn = new Rows<ObjectLink>();
  /** Those that are due in every walk, such as lights and objects with callbacks. */
  readonly withoutRows = new Set<ObjectLink>();
  /** Those with a row that leaves something out, such as a skeleton, a mixer or a matrix that is set by hand. */
  readonly withExtras = new Set<ObjectLink>();
  /** Whether the world matrices are final, and are sent as they are. */
  isFrozen = false;
  /** The last render that has sent the transforms of all its rows. */
  sentAt = 0;
  /** Counts the objects that have left. */
  departures = 0;
  readonly root: ObjectLink;
  readonly #links: LinkTable;
  readonly #context: WalkContext;
  /** Until a walk has ended without an error, no row can be trusted. */
  #isSound = false;

  constructor(root: ObjectLink, context: WalkContext) {
    this.root = root;
    this.#links = root.links;
    this.#context = context;
  }

  walk(isFrozen: boolean, render: number): void {
    const { root, nodes, drawn } = this;
    const due: ObjectLink[] = [];
    const toVisit: ObjectLink[] = [];
    const isWholeDue =
      !this.#isSound || root.table !== this || isFrozen !== this.isFrozen || this.#context.showsAll;
    this.isFrozen = isFrozen;
    this.#isSound = false;
    root.leaveFormerParent();
    if (isWholeDue) {
      root.join(this);
      root.addSubtreeTo(due);
    } else {
      for (const link of this.withoutRows) due.push(link);
      nodes.checkNodes(due);
      nodes.prefetch();
      nodes.sendTransforms(this.#context.transforms);
      drawn.checkDrawn(due);
      drawn.prefetch();
      drawn.sendTransforms(this.#context.transforms);
    }
    // The hierarchy comes first, so that nothing is read of an object that has left, and new ones have their matrices.
    for (const link of due) if (link.table === this) link.sendChildren(due);
    for (const link of due) if (link.table === this) link.update(due);
    // After the updates, because a class's own updateMatrixWorld may edit the geometries and materials of others.
    if (!isWholeDue) drawn.checkResources(this.#links, toVisit);
    for (const link of toVisit) if (link.table === this) link.visitResources(due);
    for (const link of this.withExtras) link.sendExtras();
    this.sentAt = render;
    this.#isSound = true;
  }
}
