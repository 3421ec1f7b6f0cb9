// A *link* ties one object on the page to its copy on the render thread. It has the id that both sides use, remembers
// what was last sent, and sends the difference. Each kind of object has a subclass; create-link.ts chooses it.
import { GLOBALS, type Reflected, type Traits } from '../protocol.js';
import type { Outbox } from './outbox.js';

export abstract class Link {
  readonly id: number;
  readonly links: LinkTable;
  readonly object: Reflected;
  /** The number of the last walk that compared the object. */
  seenAt = 0;
  /** Once true, the id is dead. Code that still refers to this link must ask the table for a new one. */
  isReleased = false;
  /** Whether the worker file has a hook for the object, which stands in for what cannot be mirrored. */
  readonly hasHook: boolean;

  /** Has the render thread construct the class `kind` with `args`. `hooks` are the names that have a hook. */
  constructor(links: LinkTable, object: Reflected, kind: string, args: unknown[] = [], hooks?: string[]) {
    this.links = links;
    this.object = object;
    this.id = links.register(object, this);
    this.hasHook = hooks?.includes(object.name) ?? false;
    const hook = this.hasHook ? object.name : undefined;
    links.outbox.add({ op: 'create', id: this.id, kind, args, pageId: object.id, hook });
  }

  /** Calls `scan`, at most once in a walk however many objects refer to this one. */
  visit(): void {
    if (this.seenAt === this.links.walkNumber) return;
    this.seenAt = this.links.walkNumber;
    this.scan();
  }

  forgetVisit(): void {
    this.seenAt = 0;
  }

  /** Compares the object with what was last sent, and sends the difference. */
  abstract scan(): void;

  readonly #onDispose = (): void => this.release();

  protected releaseOnDispose(): void {
    this.object.addEventListener('dispose', this.#onDispose);
  }

  release(): void {
    if (this.isReleased) return;
    this.isReleased = true;
    this.object.removeEventListener?.('dispose', this.#onDispose);
    this.links.unregister(this);
  }

  /** Warns once that `what` is not mirrored. */
  warn(what: string, advice?: string): void {
    if (this.hasHook && advice === undefined) return;
    const { name, type, id, isMaterial } = this.object;
    const kind = typeof type === 'string' ? type : this.object.constructor.name;
    const hooks = isMaterial ? 'materials' : 'objects';
    const key = name ? JSON.stringify(name) : 'NAME';
    advice ??= `${name ? 'Set' : 'Name it, and set'} that up in the worker file: serveRenderer({ ${hooks}: { ${key}: ... } }).`;
    this.links.warnOnce(
      this.object,
      `${kind} ${name ? JSON.stringify(name) : `#${id}`}: ${what} is not mirrored to the render thread. ${advice}`,
    );
  }
}

interface LinkTableOptions {
  readonly traits: Traits;
  readonly outbox: Outbox;
  /** Makes the link of an object that has none, or returns undefined for one that is not mirrored by identity. */
  createLink(object: Reflected): Link | undefined;
  /** Called once the release of an id is in the outbox. */
  onRelease(id: number): void;
}

/** All the links of one renderer, by their objects, and what they share. */
export class LinkTable {
  readonly traits: Traits;
  readonly outbox: Outbox;
  /** Counts the walks over a scene: one for each call of render() that is sent. */
  walkNumber = 0;
  /** Counts the frames that were sent. A frame may have several walks. */
  frameNumber = 0;
  /** Objects and skeletons that something refers to. Those that the walk does not reach are scanned after it. */
  readonly referenced: Link[] = [];
  /** Set by each new link, until the reader clears it. */
  hasNewLinks = false;
  readonly #options: LinkTableOptions;
  readonly #byObject = new WeakMap<object, Link>();
  readonly #warnings = new WeakMap<object, Set<string>>();
  /** Releases the copy of an object that the application drops without disposing of it. */
  readonly #collected = new FinalizationRegistry<number>((id) => this.#sendRelease(id));
  #lastId: number = GLOBALS;

  constructor(options: LinkTableOptions) {
    this.traits = options.traits;
    this.outbox = options.outbox;
    this.#options = options;
  }

  /** Returns the new link's id. */
  register(object: object, link: Link): number {
    this.#byObject.set(object, link);
    this.hasNewLinks = true;
    this.#collected.register(object, ++this.#lastId, link);
    return this.#lastId;
  }

  unregister(link: Link): void {
    this.#byObject.delete(link.object);
    this.#collected.unregister(link);
    this.#sendRelease(link.id);
  }

  #sendRelease(id: number): void {
    this.outbox.add({ op: 'release', id });
    this.#options.onRelease(id);
  }

  existing(object: object): Link | undefined {
    return this.#byObject.get(object);
  }

  /** An object's link, made on first use. Undefined for what is copied by value or cannot be mirrored. */
  linkOf(object: Reflected): Link | undefined {
    return this.#byObject.get(object) ?? this.#options.createLink(object);
  }

  release(object: object | null | undefined): void {
    if (object) this.#byObject.get(object)?.release();
  }

  warnOnce(object: object, message: string): void {
    const given = this.#warnings.get(object) ?? new Set();
    if (given.has(message)) return;
    this.#warnings.set(object, given.add(message));
    console.warn(`renderpipe/three: RP_NOT_MIRRORED: ${message}`);
  }
}
