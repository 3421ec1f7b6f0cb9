import type { Reflected } from '../../protocol.js';
import { Link, type LinkTable, type Origin } from './link.js';
import { type PropertySet, Snapshot } from './snapshot.js';

/** The link of an object that needs nothing but a snapshot of its properties. */
export class PlainLink extends Link {
  readonly #snapshot: Snapshot;

  constructor(links: LinkTable, object: Reflected, origin: Origin, properties: PropertySet) {
    super(links, object, origin);
    this.#snapshot = new Snapshot(properties);
    if (object.isUniformsGroup) this.releaseOnDispose();
  }

  scan(): void {
    this.#snapshot.sendChanges(this);
  }
}

/** The link of what only the render thread has, such as a WebGL object. The page's object merely stands for it. */
export class StandInLink extends Link {
  constructor(links: LinkTable, standIn: object) {
    super(links, standIn, {});
  }

  scan(): void {}
}
