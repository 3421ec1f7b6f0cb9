import type { Reflected } from '../protocol.js';
import type { Snapshot } from './snapshot.js';
import type { Tracker } from './tracker.js';

/** Ties an object on the page to its counterpart on the render thread. */
export abstract class Link {
  readonly id: number;
  readonly tracker: Tracker;
  readonly object: Reflected;
  /** The last pass that looked for changes. */
  seenAt = 0;
  /** Whoever still holds a released link asks the tracker for a new one. */
  isReleased = false;
  /** A hook in the worker file stands in for what cannot cross. */
  readonly hasHook: boolean;

  constructor(tracker: Tracker, object: Reflected, kind: string, args: unknown[] = [], hooks?: string[]) {
    this.tracker = tracker;
    this.object = object;
    this.id = tracker.register(object, this);
    this.hasHook = hooks?.includes(object.name) ?? false;
    const hook = this.hasHook ? object.name : undefined;
    tracker.outbox.add({ op: 'create', id: this.id, kind, args, pageId: object.id, hook });
  }

  /** Sends what has changed, once in a pass. */
  visit(): void {
    if (this.seenAt === this.tracker.pass) return;
    this.seenAt = this.tracker.pass;
    this.scan();
  }

  forgetVisit(): void {
    this.seenAt = 0;
  }

  abstract scan(): void;

  protected sendChanges(snapshot: Snapshot, from: Reflected = this.object): void {
    const edit = snapshot.compare(from, this);
    if (edit !== undefined) this.tracker.outbox.add({ op: 'edit', id: this.id, edit });
  }

  readonly #onDispose = (): void => this.release();

  protected releaseOnDispose(): void {
    this.object.addEventListener('dispose', this.#onDispose);
  }

  release(): void {
    if (this.isReleased) return;
    this.isReleased = true;
    this.object.removeEventListener?.('dispose', this.#onDispose);
    this.tracker.unregister(this);
  }

  /** Says once that `what` is not mirrored. */
  warn(what: string, wayOut?: string): void {
    if (this.hasHook && wayOut === undefined) return;
    const { name, type, id, isMaterial } = this.object;
    const kind = typeof type === 'string' ? type : this.object.constructor.name;
    const hooks = isMaterial ? 'materials' : 'objects';
    const key = name ? JSON.stringify(name) : 'NAME';
    wayOut ??= `${name ? 'Set' : 'Name it, and set'} that up in the worker file: serveRenderer({ ${hooks}: { ${key}: ... } }).`;
    this.tracker.warnOnce(
      this.object,
      `${kind} ${name ? JSON.stringify(name) : `#${id}`}: ${what} is not mirrored to the render thread. ${wayOut}`,
    );
  }
}
