// One running runtime, which all the devices of an adapter share. The caller's thread is its game thread.
import { RenderpipeError } from '../../base/errors.js';
import type {
  DeviceProfile,
  Fence,
  OpenList,
  ResourceHandle,
  RhiListHandle,
  Runtime,
  TaskEvent,
} from '../../core.js';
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
/** How often to look for a loss, which otherwise only a wait would find. */
const WATCH_MS = 1000;
const EVICTED_BYTES = 2 ** 14;
const LARGE_BYTES = 2 ** 20;
const BYTES_FOR_A_FLUSH = 128 * 2 ** 20;
/** What an RHI list takes of the shared heap, however short. */
export const LIST_BYTES = 16_384;

const hosts = new Map<Core, Promise<Host>>();

export class Host {
  readonly core: Core;
  readonly builds: Builds;
  readonly pacing: Pacing;
  /** What the RHI has been restricted to. Each device has its own, which unlike the device may be kept here. */
  active: DeviceProfile | undefined;
  readonly #runtime: Runtime;
  /** Each with the function by which it leaves. */
  readonly #tenants = new Map<WeakRef<Tenant>, () => void>();
  /** What is still being built keeps its handle, by which a submit finds out whether it has failed. */
  readonly #collected = new FinalizationRegistry<Releasable>((held) =>
    this.builds.inOrder(() => held.release()),
  );
  /** Its `done` throws once the runtime has failed. */
  readonly #probe: Fence;
  readonly #watchTimer = setInterval(() => this.failIfFatal(), WATCH_MS).unref();
  readonly #close = (): void => this.#shutDown(null, 'The process is exiting.');
  /** The queue writes since the last submit. */
  #writes: { handle: RhiListHandle; list: OpenList } | undefined;
  /** What is to be evicted after those writes. */
  readonly #evictions: ResourceHandle[] = [];
  #idleTimer: NodeJS.Timeout | undefined;
  #isTidying = false;
  /** What has been destroyed, and may not have been given back yet. */
  #destroyedBytes = 0;
  #closed: Promise<void> | undefined;

  /** The host that is running with these settings, or else a new one. */
  static open(choice: Choice): Promise<Host> {
    const opened = Promise.resolve(hosts.get(choice.core))
      .catch(() => undefined)
      .then(async (host) => {
        if (host !== undefined && !host.failIfFatal()) return host.#closeWhenIdle();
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
    this.#probe = core.fence();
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

  /** Returns the function with which the tenant leaves, and has `kept` released. It leaves too when it is collected. */
  admit(tenant: Tenant, kept: readonly ResourceHandle[]): () => void {
    const reference = new WeakRef(tenant);
    const leave = this.#leaver(reference, kept);
    this.#tenants.set(reference, leave);
    this.#collected.register(tenant, { release: leave });
    return leave;
  }

  /** Apart from `admit`, so that the closure cannot keep the tenant. */
  #leaver(reference: WeakRef<Tenant>, kept: readonly ResourceHandle[]): () => void {
    return () => {
      if (!this.#tenants.delete(reference)) return;
      for (const handle of kept) this.release(() => this.core.device.release(handle));
      this.#closeWhenIdle();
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
    const { enqueue, commands } = this.core;
    if (this.#writes !== undefined) {
      const { handle, list } = this.#writes;
      this.#writes = undefined;
      list.finish();
      enqueue(commands.submit, { lists: [handle], suspects: [], built: undefined });
      this.pacing.add(LIST_BYTES);
    }
    if (this.#evictions.length > 0) enqueue(commands.evict, { resources: this.#evictions.splice(0) });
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
        const bytes = this.#destroyedBytes;
        await this.core.flush();
        this.#destroyedBytes = Math.max(this.#destroyedBytes - bytes, 0);
      } catch (error) {
        this.fail(error);
      }
    });
  }

  /** For a buffer or texture that was destroyed. A small one is left until its release. */
  evict(handle: number, bytes: number): void {
    if (bytes < EVICTED_BYTES) return;
    this.release(() => {
      this.core.device.retain(handle as ResourceHandle);
      this.#evictions.push(handle as ResourceHandle);
    });
    this.#destroyedBytes += bytes;
    this.pacing.noteCreated(-bytes);
  }

  /** Call it before creating this much. The creation would overtake the deletions that were meant to make room for it. */
  makeRoom(bytes: number): void {
    if (bytes < LARGE_BYTES || this.#destroyedBytes < BYTES_FOR_A_FLUSH) return;
    this.#destroyedBytes = 0;
    this.flushWrites();
    this.core.flushSync();
  }

  /** Loses the devices if this error or an unseen one has ended the runtime, and returns whether it has ended. */
  failIfFatal(error?: unknown): boolean {
    if (error instanceof RenderpipeError && FATAL.includes(error.code)) this.fail(error);
    try {
      if (!this.isClosed) void this.#probe.done;
    } catch (failure) {
      this.fail(failure);
    }
    return this.isClosed;
  }

  /** For an error after which work may be missing. */
  fail(error: unknown): void {
    this.#shutDown('unknown', error instanceof Error ? error.message : String(error));
  }

  #liveTenants(): Tenant[] {
    return [...this.#tenants.keys()].flatMap((reference) => reference.deref() ?? []);
  }

  #closeWhenIdle(): this {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.#tenants.size === 0 && this.#close(), IDLE_MS).unref();
    return this;
  }

  #shutDown(reason: GPUDeviceLostReason | null, message: string): void {
    if (this.isClosed) return;
    const tenants = this.#liveTenants();
    // It begins after this call has released everything. Only its first caller is told of an error, and at the exit
    // the runtime's own call, which comes next, would leave that unhandled.
    this.#closed = this.#runtime.close().then(
      () => undefined,
      (error) => {
        for (const tenant of tenants) tenant.lose('unknown', error.message);
      },
    );
    process.off('beforeExit', this.#close);
    clearInterval(this.#watchTimer);
    for (const tenant of tenants) tenant.lose(reason, message);
    // These have been collected, and their finalizers have yet to run.
    for (const leave of this.#tenants.values()) leave();
    this.builds.abandon();
    this.release(() => this.#writes?.list.discard());
    this.#writes = undefined;
    for (const handle of this.#evictions.splice(0)) this.release(() => this.core.device.release(handle));
  }
}
