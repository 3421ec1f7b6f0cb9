import type { Reflected } from '../../protocol.js';
import { Link, type LinkTable } from './link.js';
import type { ObjectLink } from './object.js';
import { PlainLink } from './plain.js';
import { isSameList } from './rows.js';
import { Snapshot } from './snapshot.js';
import type { WalkContext } from './walk-context.js';

export class SkeletonLink extends Link {
  readonly #context: WalkContext;
  readonly #snapshot = new Snapshot({ keys: ['bones', 'boneInverses'] });
  #bones: Reflected[] = [];
  #inverses: Link | undefined;
  /** The table that had all the bones when they were last sent, and its count of departures then. */
  #table: object | undefined;
  #departures = 0;

  constructor(links: LinkTable, context: WalkContext, skeleton: Reflected) {
    super(links, skeleton, { kind: 'Skeleton' });
    this.#context = context;
  }

  scan(): void {
    if (this.#isSame()) this.#inverses?.visit();
    else this.#sendAll();
  }

  /** Bones that are in the scene are sent with it. */
  #isSame(): boolean {
    const { bones, boneInverses } = this.object;
    const { table } = this.#context;
    const sent = this.#bones;
    if (table === undefined || table !== this.#table || table.departures !== this.#departures) return false;
    if (this.#inverses?.object !== boneInverses || this.#inverses?.isReleased) return false;
    return bones.length === sent.length && isSameList(bones, sent);
  }

  #sendAll(): void {
    const { links, object } = this;
    const { table } = this.#context;
    // Clones share this array. With a link of its own, it is compared once for the whole crowd.
    this.#inverses =
      links.existing(object.boneInverses) ?? new PlainLink(links, object.boneInverses, { kind: 'Array' }, {});
    this.#snapshot.sendChanges(this);
    this.#bones = object.bones.slice();
    const areInScene = this.#bones.every(
      (bone) => bone && (links.existing(bone) as ObjectLink | undefined)?.table === table,
    );
    this.#table = areInScene ? table : undefined;
    this.#departures = table?.departures ?? 0;
  }

  override release(): void {
    super.release();
    this.#inverses?.release();
  }
}
