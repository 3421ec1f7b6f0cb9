// What lies behind each object that the user holds: its RHI handle, whether it is valid, and what it is made from.
//
// A state never refers to its object, so that the handle can be released when the object is collected.
import { inspect } from 'node:util';
import { quote } from '../base/errors.js';
import type { Device, RenderpipeError, ResourceHandle } from '../core.js';
import { type GPUError, GPUValidationError, Refusal, refuse, toGpuError } from './errors.js';
import { text } from './idl/convert.js';
import type { Owner, Scope } from './owner.js';

/** A symbol, so that JSON and `for...in` do not show it. */
export const STATE = Symbol('state');

/** What creating a resource takes of the RHI's memory, apart from its contents. */
const RESOURCE_BYTES = 1024;

/** To use what has been destroyed is an error only at the submit. This ends the checks once its handle is gone. */
const DESTROYED = new Refusal('it uses something that has been destroyed.');

let states = 0;

/** The fields are assigned and not defined, which with so many subclasses is ten times faster (benchmark: gpu-three-dawn). */
export class State<Handle extends number = number> {
  declare readonly owner: Owner;
  declare readonly kind: string;
  declare label: string;
  declare handle: Handle;
  /** Whether it has a reference to the handle. */
  declare isHeld: boolean;
  /** Why it is invalid, if it is. */
  declare error: GPUError | undefined;
  /** What the RHI said when it could not build it. */
  declare failure: RenderpipeError | undefined;
  /** Whether it may yet turn out to be invalid. */
  declare isPending: boolean;
  /** What has been destroyed: this, or something that it is made from. */
  declare destroyed: State | undefined;
  /** Whether its checks were cut short by `DESTROYED`. */
  declare isUnchecked: boolean;
  /** For a buffer with MAP_READ or MAP_WRITE. */
  declare isMappable: boolean;
  declare readonly parts: State[];
  /** The GPU's memory that it holds. */
  declare bytes: number;
  /** What has this among its parts, and is useless without it. */
  declare private users: Set<State> | undefined;
  declare private readonly id: number;
  /** The id of the state that last took this as a part. */
  declare private mark: number;

  constructor(owner: Owner, kind: string, label: string) {
    this.mark = this.bytes = this.handle = 0 as Handle;
    this.owner = owner;
    this.error = this.destroyed = undefined;
    this.isPending = this.isMappable = this.isHeld = this.isUnchecked = false;
    this.failure = this.users = undefined;
    this.kind = kind;
    this.label = label;
    this.parts = [];
    this.id = ++states;
  }

  toString(): string {
    return `${this.kind} ${quote(this.label)}`;
  }

  /** For what can be destroyed and bound. */
  protected get tellsUsers(): boolean {
    return false;
  }

  get invalidity(): string {
    return `${this} is invalid, because of an earlier error.\n${this.error?.message}`;
  }

  /** Checks that `user` may use it. */
  requireValid(user: Owner): void {
    if (this.owner !== user) refuse(`${this} belongs to another device.`);
    if (this.error !== undefined) refuse(this.invalidity);
  }

  /** For maps and the queue's writes, which no later submit checks. */
  requireUsable(user: Owner): void {
    this.requireValid(user);
    if (this.destroyed !== undefined) refuse(`${this} has been destroyed.`);
  }

  /** Takes `part` as one of its parts, and returns its handle. */
  use<Part extends number>(part: State<Part>): Part {
    if (part.mark !== this.id) this.add(part);
    return part.handle;
  }

  protected add(part: State): void {
    part.requireValid(this.owner);
    if (part.destroyed !== undefined) {
      this.destroyed ??= part.destroyed;
      this.isUnchecked ||= !part.isHeld;
      if (!part.isHeld) throw DESTROYED;
    }
    part.mark = this.id;
    this.parts.push(part);
  }

  /** For what `finish` returns when its recording has come to nothing. */
  inheritFailure({ error, destroyed }: State): void {
    this.destroyed = error === undefined ? destroyed : undefined;
    if (this.destroyed === undefined)
      this.error = error ?? new GPUValidationError('Its encoder was finished before.');
  }

  /** Checks what makes no RHI resource. An error is reported, and makes it invalid. */
  check(call: string, work: () => void): void {
    try {
      work();
    } catch (thrown) {
      if (thrown === DESTROYED) return;
      this.error = this.owner.errorFor(thrown, thrown instanceof Refusal ? `${call}: ${this}` : call);
      this.report(this.error, this.owner.scope, false);
    }
  }

  /** Creates the RHI's resource, which is released when `object` is collected. */
  build(object: object, call: string, create: (rhi: Device) => Handle): void {
    const { owner } = this;
    this.check(call, () => {
      const { rhi } = owner;
      owner.host.makeRoom(this.bytes);
      this.handle = create(rhi);
      this.hold(object);
      for (const part of this.parts) {
        if (!part.tellsUsers) continue;
        part.users ??= new Set();
        part.users.add(this);
      }
      this.watch(call);
      owner.host.pacing.noteCreated(RESOURCE_BYTES + this.bytes);
      owner.host.weigh(RESOURCE_BYTES + this.bytes);
    });
  }

  hold(object: object): void {
    this.isHeld = true;
    this.owner.objects.add(this);
    this.owner.host.track(object, this);
  }

  /** Once it is built, finds out whether it has failed, or one of its parts has. */
  protected watch(call: string): void {
    const { scope, host } = this.owner;
    this.isPending = true;
    host.builds.defer(() => {
      this.isPending = false;
      this.failure = this.takeFailure();
      const invalid = this.parts.find(({ error }) => error !== undefined);
      if (invalid !== undefined) this.error = new GPUValidationError(`${call}: ${invalid.invalidity}`);
      else if (this.failure !== undefined) this.error = toGpuError(this.failure, call);
      if (this.error !== undefined) this.report(this.error, scope, true);
    });
  }

  protected takeFailure(): RenderpipeError | undefined {
    return this.owner.host.builds.takeFailure(this.handle);
  }

  protected report(error: GPUError, scope: Scope, isInTurn: boolean): void {
    if (isInTurn) this.owner.deliver(error, scope);
    else this.owner.report(error, scope);
  }

  /** Lets go of the handle. The RHI keeps the resource for whatever still uses it. */
  release(): void {
    const { host } = this.owner;
    if (!this.letGo()) return;
    for (const part of this.parts) part.users?.delete(this);
    host.release(() => this.free(host.core.device));
  }

  protected free(rhi: Device): void {
    rhi.release(this.handle as number as ResourceHandle);
  }

  /** Returns whether it held its handle. */
  protected letGo(): boolean {
    if (!this.owner.objects.delete(this)) return false;
    this.isHeld = false;
    this.owner.host.forget(this);
    return true;
  }

  /** Its memory goes now, and its handle a little later: see `Owner.bury`. */
  destroy(): void {
    if (this.destroyed === this) return;
    this.markDestroyed(this);
    if (!this.isHeld) return;
    this.owner.host.evict(this.handle, this.bytes);
    this.owner.bury(this);
  }

  private markDestroyed(cause: State): void {
    if (this.destroyed === undefined || cause === this) this.destroyed = cause;
    for (const user of this.users ?? []) user.markDestroyed(cause);
  }

  /** Its users go too, or they would keep it until they are collected. */
  releaseWithUsers(): void {
    this.mark = 0;
    for (const user of this.users ?? []) user.releaseWithUsers();
    this.release();
  }

  /** A buffer that is mapped: this, or one that it is made from. */
  findMapped(): State | undefined {
    return this.findInParts((part) => part.findMapped());
  }

  /** What is known to be invalid. While this is pending, that may be a part which it has yet to look at. */
  findInvalid(): State | undefined {
    if (this.error !== undefined) return this;
    return this.isPending ? this.findInParts((part) => part.findInvalid()) : undefined;
  }

  /** What has been destroyed. Once its object is collected, this is no longer told, and has to ask its parts. */
  findDestroyed(): State | undefined {
    return this.destroyed ?? (this.isHeld ? undefined : this.findInParts((part) => part.findDestroyed()));
  }

  protected findInParts(find: (part: State) => State | undefined): State | undefined {
    for (const part of this.parts) {
      const found = find(part);
      if (found !== undefined) return found;
    }
    return undefined;
  }
}

export class GPUObjectBase<Inside extends State = State> {
  declare readonly [STATE]: Inside;

  constructor(state: Inside) {
    if (!(state instanceof State)) throw new TypeError('Illegal constructor');
    this[STATE] = state;
  }

  get label(): string {
    return this[STATE].label;
  }

  set label(label: string) {
    this[STATE].label = text(label, 'the label');
  }

  [inspect.custom](): string {
    return `${this.constructor.name} { label: ${inspect(this.label)} }`;
  }
}
