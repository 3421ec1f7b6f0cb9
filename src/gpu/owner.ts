// The inside of one GPUDevice, which all its objects refer to: its share of the host, its error scopes and its loss.
import { quote, type RenderpipeError } from '../base/errors.js';
import type { Device, DeviceProfile, FormatTraits, ResourceHandle, TextureFormat } from '../core.js';
import {
  errorClasses,
  GPUDeviceLostInfo,
  type GPUError,
  operationError,
  refuse,
  toGpuError,
} from './errors.js';
import { type Limits, profileOf } from './limits.js';
import type { Host, Releasable, Tenant } from './runtime/host.js';

/** The innermost error scope. Errors that are found late go to the scopes that were open at their call. */
export type Scope = { readonly filter: GPUErrorFilter; readonly outer: Scope; error: GPUError | null } | null;

/** The GPUDevice's part. */
export interface DeviceEvents {
  uncaptured(error: GPUError): void;
  lost(info: GPUDeviceLostInfo): void;
}

interface Buried {
  releaseWithUsers(): void;
}

const MOST_BURIED = 256;

export class Owner implements Tenant {
  readonly host: Host;
  readonly features: ReadonlySet<string>;
  readonly limits: Limits;
  /** All that holds a handle. */
  readonly objects = new Set<Releasable>();
  /** The buffers that are mapped, or waiting to be. */
  readonly mapped = new Set<{ readonly isMappable: boolean; abandonMapping(): void }>();
  scope: Scope = null;
  isLost = false;
  /** How many objects have been destroyed. While it stays the same, a submit need not look for any. */
  destroyCount = 0;
  readonly #buried: Buried[] = [];
  readonly #profile: DeviceProfile;
  /** Weak, since listeners often hold the objects that refer to this, which could then never be collected. */
  readonly #events: WeakRef<DeviceEvents>;
  readonly #kept: ResourceHandle[] = [];
  readonly #leave: () => void;
  #completions: Promise<unknown> = Promise.resolve();

  constructor(host: Host, features: ReadonlySet<string>, limits: Limits, events: DeviceEvents) {
    this.host = host;
    this.features = features;
    this.limits = limits;
    this.#profile = profileOf(features, limits);
    this.#events = new WeakRef(events);
    this.#leave = host.admit(this, this.#kept);
  }

  /** The RHI, with this device's features and limits. */
  get rhi(): Device {
    this.activate();
    return this.host.core.device;
  }

  /** Call it before the RHI checks anything for this device. */
  activate(): void {
    const { host } = this;
    if (host.active === this.#profile) return;
    if (this.isLost) refuse('the device is lost.');
    host.core.device.restrict(this.#profile);
    host.active = this.#profile;
  }

  /** Takes over a reference, until the device is destroyed or collected. */
  keep<Handle extends ResourceHandle>(handle: Handle): Handle {
    this.#kept.push(handle);
    return handle;
  }

  /** WebGPU goes on checking calls that use a destroyed object, so the latest ones keep their handles. */
  bury(object: Buried): void {
    this.destroyCount++;
    if (this.#buried.push(object) > MOST_BURIED) this.#buried.shift()?.releaseWithUsers();
  }

  /** Throws a TypeError for a format that is unknown, or that needs a feature. */
  traitsOf(format: string): FormatTraits {
    const { textureFormats } = this.host.core;
    if (!Object.hasOwn(textureFormats, format))
      throw new TypeError(`${quote(format)} is not a texture format of this device.`);
    const traits = textureFormats[format as TextureFormat];
    if (traits.available === true || this.features.has(String(traits.available))) return traits;
    throw new TypeError(`${format} needs the feature "${traits.available}". Put it in requiredFeatures.`);
  }

  /** The error that `thrown` stands for. What stands for none, such as a TypeError, is thrown on. */
  errorFor(thrown: unknown, call: string): GPUError {
    this.host.failIfFatal(thrown);
    return toGpuError(thrown, call);
  }

  /** Runs a call whose failure is an error of the device's, and returns whether it succeeded. */
  attempt(call: string, work: () => void): boolean {
    try {
      work();
      return true;
    } catch (thrown) {
      this.report(this.errorFor(thrown, call));
      return false;
    }
  }

  report(error: GPUError, scope = this.scope): void {
    if (!this.isLost) this.host.builds.inOrder(() => this.deliver(error, scope));
  }

  reportUncaptured(error: RenderpipeError): void {
    this.deliver(toGpuError(error, 'submit()'), null);
  }

  /** For a check that is already in its turn. */
  deliver(error: GPUError, innermost: Scope): void {
    let scope = innermost;
    while (scope !== null && !(error instanceof errorClasses[scope.filter])) scope = scope.outer;
    if (scope !== null) scope.error ??= error;
    else if (!this.isLost) this.#events.deref()?.uncaptured(error);
  }

  async popScope(): Promise<GPUError | null> {
    const { scope } = this;
    if (this.isLost) return null;
    if (scope === null) throw operationError('popErrorScope(): there is no error scope. Push one first.');
    this.scope = scope.outer;
    await this.host.builds.settled();
    return scope.error;
  }

  /** Maps and `onSubmittedWorkDone` complete in the order of their calls. `complete` gets what `work` has come to. */
  inTurn<Result>(work: Promise<Result>, complete: (outcome: PromiseSettledResult<Result>) => void): void {
    this.#completions = Promise.allSettled([work, this.#completions]).then(([outcome]) => complete(outcome));
  }

  /** With no reason, as when the process exits, nobody is told. */
  lose(reason: GPUDeviceLostReason | null, message: string): void {
    if (reason !== null) this.#events.deref()?.lost(new GPUDeviceLostInfo(reason, message));
    if (this.isLost) return;
    this.isLost = true;
    if (this.host.active === this.#profile) this.host.active = undefined;
    for (const object of this.objects) object.release();
    this.#leave();
  }

  destroy(): void {
    for (const buffer of this.mapped) buffer.abandonMapping();
    this.lose('destroyed', 'The device was destroyed.');
  }
}
