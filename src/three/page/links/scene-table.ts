// The objects under one root, and the walk over them. Plain meshes and nodes are compared as rows. An object is *due*,
// and is compared in full by its link, if its row shows a change or if it is of a kind that has no row.
import type { LinkTable } from './link.js';
import { type RowOwner, Rows } from './rows.js';
import type { WalkContext } from './walk-context.js';

/** What the walk calls of an object's link, in this order. object.ts says what each does. */
interface TableMember<Member extends TableMember<Member>> extends RowOwner {
  readonly links: LinkTable;
  readonly table: SceneTable<Member> | undefined;
  leaveFormerParent(): void;
  join(table: SceneTable<Member>): void;
  addSubtreeTo(due: Member[]): void;
  sendChildren(due: Member[]): void;
  update(due: Member[]): void;
  visitGeometry(due: Member[]): void;
  visitMaterial(due: Member[]): void;
  sendExtras(): void;
}

export class SceneTable<Member extends TableMember<Member>> {
  readonly nodes = new Rows<Member>();
  readonly drawn = new Rows<Member>();
  /** Those that are due in every walk, such as lights and objects with callbacks. */
  readonly withoutRows = new Set<Member>();
  /** Those with a row that leaves something out, such as a skeleton, a mixer or a matrix that is set by hand. */
  readonly withExtras = new Set<Member>();
  /** Whether the world matrices are final, and are sent as they are. */
  isFrozen = false;
  /** The last render that has sent the transforms of all its rows. */
  sentAt = 0;
  /** Counts the objects that have left. */
  departures = 0;
  readonly root: Member;
  readonly #links: LinkTable;
  readonly #context: WalkContext;
  /** Until a walk has ended without an error, no row can be trusted. */
  #isSound = false;

  constructor(root: Member, context: WalkContext) {
    this.root = root;
    this.#links = root.links;
    this.#context = context;
  }

  walk(isFrozen: boolean, render: number): void {
    const { root, nodes, drawn } = this;
    const due: Member[] = [];
    const reshaped: Member[] = [];
    const toVisit: Member[] = [];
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
    if (!isWholeDue) drawn.checkResources(this.#links, reshaped, toVisit);
    for (const link of reshaped) link.visitGeometry(due);
    for (const link of toVisit) link.visitMaterial(due);
    for (const link of this.withExtras) link.sendExtras();
    this.sentAt = render;
    this.#isSound = true;
  }
}
