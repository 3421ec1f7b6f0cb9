// A *link* ties one object on the page to its counterpart on the render thread. It has the id that both sides use,
// remembers what was last sent, and sends the difference. Each kind of object has a subclass; create-link.ts chooses it.
import { Fixed, type Patch, type Reflected, type Traits } from '../../protocol.js';
import type { Outbox } from '../frames/outbox.js';

/**
 * Where a counterpart comes from. The render thread constructs the class `kind` with `args`, and runs the hook if the
 * object's name is among `hooks`. Without a `kind` it has the counterpart already, as `id`, or a later step gives it.
 */
export interface Origin {
  kind?: string;
  args?: unknown[];
  hooks?: string[];
  id?: number;
}

export abstract class Link {
  readonly id: number;
  readonly links: LinkTable;
  readonly object: Reflected;
  /** The number of the last walk that compared the object. */
  seenAt = 0;
  /** Once true, the id is dead. Code that still refers to this link must ask the table for a new one. */
  isReleased = false;
  /** Whether the worker file has a hook for the object, which stands in for its callbacks and what is not mirrored. */
  readonly hasHook: boolean;

  constructor(links: LinkTable, object: Reflected, { kind, args = [], hooks, id }: Origin) {
    this.links = links;
    this.object = object;
    this.id = id ?? links.register(object, this);
    this.hasHook = hooks?.includes(object.name) ?? false;
    const hook = this.hasHook ? object.name : undefined;
    if (kind !== undefined)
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

  /** Sets one property of the counterpart, whatever was sent before. */
  set(key: string, patch: Patch): void {
    this.links.outbox.addEdit(this.id, { set: [[key, patch]] });
  }

  #onDispose: (() => void) | undefined;

  protected releaseOnDispose(): void {
    this.#onDispose = () => this.release();
    this.object.addEventListener('dispose', this.#onDispose);
  }

  /** For what is used again after its GPU memory is freed, as a render target is at each change of size. */
  protected forwardDispose(): void {
    this.#onDispose = () => {
      this.links.beginWalk();
      this.visit();
      this.links.outbox.addInOrder({ op: 'call', id: this.id, path: ['dispose'], args: [] });
      this.links.host?.onFreed();
    };
    this.object.addEventListener('dispose', this.#onDispose);
  }

  release(): void {
    if (this.isReleased) return;
    this.isReleased = true;
    if (this.#onDispose) this.object.removeEventListener('dispose', this.#onDispose);
    this.links.unregister(this);
  }

  /** Warns once that `what` is not mirrored. */
  warn(what: string, advice?: string): void {
    if (this.hasHook && advice === undefined) return;
    const { name, type, id, isMaterial } = this.object;
    const kind = typeof type === 'string' ? type : this.object.constructor.name;
    const label = name ? ` ${JSON.stringify(name)}` : id === undefined ? '' : ` #${id}`;
    advice ??= this.links.host?.wayOut(isMaterial ? 'materials' : 'objects', name);
    this.links.warnOnce(
      this.object,
      `${kind}${label}: ${what} is not mirrored to the render thread. ${advice}`,
    );
  }
}

/** The renderer that the links work for. */
export interface Host {
  /** What the application's callbacks are given. */
  readonly renderer: Reflected;
  /** Called once something that frees memory is in the outbox, which may be outside any frame. */
  onFreed(): void;
  /** The advice for what cannot be mirrored, in an object or material of this name. */
  wayOut(hooks?: 'materials' | 'objects', name?: string): string;
}

interface LinkTableOptions {
  readonly traits: Traits;
  readonly outbox: Outbox;
  /** Makes the link of an object that has none, or returns undefined for one that is not mirrored by identity. */
  createLink(object: Reflected): Link | undefined;
  onRelease(id: number): void;
}

/** Starting to watch an object redefines its properties, which is slow, so a large scene is spread over several walks. */
const NEW_WATCHES_IN_A_WALK = 100;

/** All the links of one renderer, by their objects, and what they share. */
export class LinkTable {
  readonly traits: Traits;
  readonly outbox: Outbox;
  /** Undefined once the renderer is disposed of, so that a scene which outlives it does not keep it. */
  host: Host | undefined;
  /** Counts the walks: over a scene, or over the arguments of a call. */
  walkNumber = 0;
  /** Counts the frames. A frame may have many walks. */
  frameNumber = 0;
  /** Raised when a buffer is released that a live geometry may have. */
  bufferEpoch = 0;
  /** How many more objects this walk may start to watch. */
  watchesLeft = 0;
  /** Objects outside the scene that something refers to. They are scanned after the walk. */
  readonly referenced: Link[] = [];
  /** The ids of the textures that the walk has met, of those whose pixels are made on the GPU. */
  surfaces = new Set<number>();
  /** Set when a shader may have to be compiled, until the reader clears it. */
  hasNewShaders = false;
  readonly #options: LinkTableOptions;
  readonly #byObject = new WeakMap<object, Link>();
  readonly #warnings = new WeakMap<object, Set<string>>();
  /** Releases the counterpart of an object that the application drops without disposing of it. */
  readonly #collected = new FinalizationRegistry<number>((id) => this.#sendRelease(id));
  #lastId: number = Fixed.last;

  constructor(options: LinkTableOptions) {
    this.traits = options.traits;
    this.outbox = options.outbox;
    this.#options = options;
  }

  beginWalk(): void {
    this.walkNumber++;
    this.watchesLeft = NEW_WATCHES_IN_A_WALK;
  }

  /** Returns the new link's id. */
  register(object: object, link: Link): number {
    this.#byObject.set(object, link);
    this.#collected.register(object, ++this.#lastId, link);
    return this.#lastId;
  }

  unregister(link: Link): void {
    this.#byObject.delete(link.object);
    this.#collected.unregister(link);
    this.#sendRelease(link.id);
  }

  #sendRelease(id: number): void {
    this.#options.onRelease(id);
    if (this.host === undefined) return;
    this.outbox.add({ op: 'release', id });
    this.host.onFreed();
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
