import { Link } from './link.js';
import { PlainLink } from './resources.js';
import { Snapshot } from './snapshot.js';

export class SkeletonLink extends Link {
  readonly #snapshot = new Snapshot({ keys: ['bones', 'boneInverses'] });
  #bones: (Link | undefined)[] = [];
  #inverses: Link | undefined;

  /** After the walk, which will most likely have met the bones by then. */
  override visit(): void {
    if (this.seenAt !== this.tracker.pass) this.tracker.referred.push(this);
  }

  scan(): void {
    this.seenAt = this.tracker.pass;
    if (this.#isSame()) this.#inverses?.visit();
    else this.#sendAll();
  }

  #isSame(): boolean {
    const { bones, boneInverses } = this.object;
    const links = this.#bones;
    if (this.#inverses?.object !== boneInverses || this.#inverses?.isReleased) return false;
    if (bones.length !== links.length) return false;
    for (let i = 0; i < links.length; i++) {
      const link = links[i];
      if (link === undefined || link.object !== bones[i] || link.seenAt !== this.seenAt) return false;
    }
    return true;
  }

  #sendAll(): void {
    const { tracker, object } = this;
    // Clones share this array. With a link of its own, it is compared once for the whole crowd.
    this.#inverses =
      tracker.existing(object.boneInverses) ?? new PlainLink(tracker, object.boneInverses, 'Array', {});
    this.sendChanges(this.#snapshot);
    this.#bones = this.object.bones.map((bone: object) => this.tracker.existing(bone));
  }

  override release(): void {
    super.release();
    this.#inverses?.release();
  }
}
