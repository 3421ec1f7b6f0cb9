import { Link } from './link.js';
import { PlainLink } from './plain.js';
import { Snapshot } from './snapshot.js';

export class SkeletonLink extends Link {
  readonly #snapshot = new Snapshot({ keys: ['bones', 'boneInverses'] });
  #bones: (Link | undefined)[] = [];
  #inverses: Link | undefined;

  /** Scanned after the walk, which has usually reached the bones by then. */
  override visit(): void {
    if (this.seenAt !== this.links.walkNumber) this.links.referenced.push(this);
  }

  scan(): void {
    this.seenAt = this.links.walkNumber;
    if (this.#isSame()) this.#inverses?.visit();
    else this.#sendAll();
  }

  #isSame(): boolean {
    const { bones, boneInverses } = this.object;
    const sent = this.#bones;
    if (this.#inverses?.object !== boneInverses || this.#inverses?.isReleased) return false;
    if (bones.length !== sent.length) return false;
    for (let i = 0; i < sent.length; i++) {
      const link = sent[i];
      if (link === undefined || link.object !== bones[i] || link.seenAt !== this.seenAt) return false;
    }
    return true;
  }

  #sendAll(): void {
    const { links, object } = this;
    // Clones share this array. With a link of its own, it is compared once for the whole crowd.
    this.#inverses =
      links.existing(object.boneInverses) ?? new PlainLink(links, object.boneInverses, { kind: 'Array' }, {});
    this.#snapshot.sendChanges(this);
    this.#bones = this.object.bones.map((bone: object) => this.links.existing(bone));
  }

  override release(): void {
    super.release();
    this.#inverses?.release();
  }
}
