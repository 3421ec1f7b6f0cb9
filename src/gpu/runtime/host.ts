// One running runtime, which all the devices of an adapter share. The caller's thread is its game thread.
import { RenderpipeError } from '../../base/errors.js';
import type { OpenList, RhiListHandle, Runtime, TaskEvent } from '../../core.js';
import { Builds } from './builds.js';
import type { Choice, Core } from './load.js';
import { Pacing } from './pacing.js';

/** What the host needs of a device. */
export interface Tenant {
  lose(reason: GPUDeviceLostReason | null, message: string): void;
  /** For an error that no call is known to have caused. */
  reportUncaptured(error: RenderpipeError): void;
}

export interface Releasable {
  release(): void;
}

const FATAL = ['RP_DEVICE_LOST', 'RP_THREAD_FAILED'];
/** Test suites make a device for each test, and should not start threads for each. */
const IDLE_MS = 2000;
/** What an RHI list takes of the shared heap, however short. */
export const LIST_BYTES = 16_384;

const hosts = new Map<Core, Promise<Host>>();

export class Host {
  readonly core: Core;
  readonly builds: Builds;
  readonly pacing: Pacing;
  /** The device whose features and limits the RHI has been restricted to. */
  active: Tenant | undefined;
  readonly #runtime: Runtime;
  readonly #tenants = new Set<WeakRef<Tenant>>();
  readonly #collected = new FinalizationRegistry<Releasable>((held) => held.release());
  readonly #close = (): void => void this.#shutDown(null, 'The process is exiting.');
  /** The queue writes since the last submit. */
  #writes: { handle: RhiListHandle; list: OpenList } | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #isTidying = false;
  #closed: Promise<void> | undefined;

  /** The host that is running with these settings, or else a new one. */
  static open(choice: Choice): Promise<Host> {
    const opened = Promise.resolve(hosts.get(choice.core))
      .catch(() => undefined)
      .then(async (host) => {
        if (host !== undefined && host.#closed === undefined) return host.#closeWhenIdle();
        if (host !== undefined) await host.#closed;
        return Host.#start(choice);
      });
    hosts.set(choice.core, opened);
    return opened;
  }

  static async #start({ core, settings }: Choice): Promise<Host> {
    const runtime = await core.start({
      worker: new URL('./worker.js', import.meta.url),
      backend: core.vulkan(),
      settings,
      onError(error) {
        if (error.resource === undefined)
          for (const tenant of host.#liveTenants()) tenant.reportUncaptured(error);
        else host.builds.noteFailure(error);
      },
    });
    const host: Host = new Host(core, runtime);
    return host.#closeWhenIdle();
  }

  private constructor(core: Core, runtime: Runtime) {
    this.core = core;
    this.#runtime = runtime;
    this.builds = new Builds(core, (error) => this.fail(error));
    this.pacing = new Pacing(core, runtime, (error) => this.fail(error));
    // Ahead of the runtime's own, to which all that the program still holds would be a leak.
    process.prependListener('beforeExit', this.#close);
  }

  get isClosed(): boolean {
    return this.#closed !== undefined;
  }

  /** Has the RHI show its own features and limits again. */
  lift(): void {
    this.core.device.restrict(null);
    this.active = undefined;
  }

  /** Returns the function with which the tenant leaves. It leaves too when it is collected. */
  admit(tenant: Tenant): () => void {
    const reference = new WeakRef(tenant);
    this.#tenants.add(reference);
    const leave = this.#leaver(reference);
    this.#collected.register(tenant, { release: leave });
    return leave;
  }

  /** Apart from `admit`, so that the closure cannot keep the tenant. */
  #leaver(reference: WeakRef<Tenant>): () => void {
    return () => {
      if (this.active === reference.deref()) this.active = undefined;
      if (this.#tenants.delete(reference)) this.#closeWhenIdle();
    };
  }

  /** Has `held` released when `target` is collected, unless `forget` is called first. */
  track(target: object, held: Releasable): void {
    this.#collected.register(target, held, held);
  }

  forget(held: Releasable): void {
    this.#collected.unregister(held);
  }

  /** The list that runs before the next submit. Tell `weigh` of what goes into it. */
  get writes(): OpenList {
    if (this.#writes === undefined) {
      const handle = this.core.device.createList({ label: 'Queue writes' });
      this.#writes = { handle, list: this.core.device.openList(handle) };
    }
    return this.#writes.list;
  }

  /** Counts memory that is taken until the GPU has caught up. It blocks when there is too much. */
  weigh(bytes: number): void {
    if (!this.pacing.add(bytes)) return;
    this.flushWrites();
    this.pacing.endFrame();
    this.builds.settle();
  }

  flushWrites(): void {
    if (this.#writes === undefined) return;
    const { handle, list } = this.#writes;
    this.#writes = undefined;
    list.finish();
    this.core.enqueue(this.core.commands.submit, { lists: [handle], suspects: [], built: undefined });
    this.pacing.add(LIST_BYTES);
  }

  submit(lists: RhiListHandle[], suspects: number[], built: TaskEvent | undefined): void {
    const { enqueue, commands, fence } = this.core;
    this.flushWrites();
    enqueue(commands.submit, { lists, suspects, built });
    // Commands otherwise wait for the end of this task, and the GPU with them.
    fence();
  }

  /** Resolves when the GPU has done all that came before, or is lost. */
  async workDone(): Promise<void> {
    try {
      if (this.isClosed) return;
      this.flushWrites();
      await this.core.fence({ depth: 'gpu' }).wait();
    } catch (error) {
      this.fail(error);
    }
  }

  /** Has what `free` releases deleted soon, also if no work follows. */
  release(free: () => void): void {
    try {
      free();
    } catch (error) {
      this.fail(error);
    }
    if (this.#isTidying) return;
    this.#isTidying = true;
    setImmediate(async () => {
      this.#isTidying = false;
      try {
        if (this.isClosed) return;
        this.flushWrites();
        await this.core.flush();
      } catch (error) {
        this.fail(error);
      }
    }).unref();
  }

  /** Loses the devices if the error has ended the runtime, and returns whether it has ended. */
  failIfFatal(error: unknown): boolean {
    if (error instanceof RenderpipeError && FATAL.includes(error.code)) this.fail(error);
    return this.isClosed;
  }

  /** For an error after which work may be missing. */
  fail(error: unknown): void {
    void this.#shutDown('unknown', error instanceof Error ? error.message : String(error));
  }

  #liveTenants(): Tenant[] {
    return [...this.#tenants].flatMap((reference) => reference.deref() ?? []);
  }

  #closeWhenIdle(): this {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.#tenants.size === 0 && this.#close(), IDLE_MS).unref();
    return this;
  }

  async #shutDown(reason: GPUDeviceLostReason | null, message: string): Promise<void> {
    if (this.isClosed) return;
    const tenants = this.#liveTenants();
    // A moment later, since this may be called from inside the runtime.
    this.#closed = Promise.resolve()
      .then(() => this.#runtime.close())
      .then(
        () => undefined,
        (error) => {
          for (const tenant of tenants) tenant.lose('unknown', error.message);
        },
      );
    process.off('beforeExit', this.#close);
    for (const tenant of tenants) tenant.lose(reason, message);
    this.builds.abandon();
    this.#writes?.list.discard();
    this.#writes = undefined;
  }
}
