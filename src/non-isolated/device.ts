// The device on a page without shared memory. The page checks a descriptor and gives out the handle as usual, from a
// resource table of its own. The render thread then creates the same resource under that handle. Only the render thread
// counts references: the page forwards each retain and release, and is told when one of its handles is gone.
import { GAME_THREAD } from '../base/context.js';
import { setting } from '../base/settings/values.js';
import type { Handles } from '../memory/handles.js';
import { free, storeText } from '../memory/heap.js';
import { needsIsolation } from '../memory/peer.js';
import { loadText } from '../memory/text.js';
import { i32, u8 } from '../memory/views.js';
import { rhiContext, setRhiContext } from '../rhi/context.js';
import type { Description } from '../rhi/driver/descriptions.js';
import type { Driver } from '../rhi/driver/driver.js';
import { DriverHost } from '../rhi/driver-host.js';
import { stringsCodec } from '../rhi/heap-codec.js';
import type { RhiDuties, RhiHost } from '../rhi/host.js';
import type { Mailbox } from '../rhi/mailbox.js';
import { Creation } from '../rhi/resources/create.js';
import { addReference, isLive, lookUp, release, retain } from '../rhi/resources/lifetime.js';
import { Row, rowOf } from '../rhi/resources/table.js';
import { Shared } from '../rhi/shared-state.js';
import { reportError } from '../tasks/faults.js';
import { ring } from '../threads/table.js';
import { followFree, PagePool, RenderPool } from './split-pool.js';

export type DeviceCall =
  // 'keep' adds a reference of the runtime's own, which a later command drops.
  | { call: 'retain' | 'release' | 'keep'; handle: number }
  | { call: 'create'; handle: number; description: string; ignoreHolds: boolean; contents: Uint8Array };

const NO_DRIVER = { async attach() {}, detach() {}, close() {} } as unknown as Driver;

function refuseLists(): never {
  throw needsIsolation('the page cannot record or see an RHI list', 'Record it in a command');
}

const NO_LISTS: Handles = {
  allocate: refuseLists,
  free: refuseLists,
  isLive: refuseLists,
  live: refuseLists,
};

/** The page's side. It queues in `calls` what the render thread must do. */
export class PageDevice {
  readonly calls: DeviceCall[] = [];
  readonly host: RhiHost = new DriverHost(NO_DRIVER);
  readonly #shared = this.host.create();
  readonly #pool = new PagePool(
    i32[this.#shared + Shared.resourcePool],
    setting('rhi.maxResources'),
    'resource',
  );

  /** `device` is what `RenderDevice.description` gave. */
  async attach(device: string, keepForEarlierCommands: RhiDuties['keepForEarlierCommands']): Promise<void> {
    i32[this.#shared + Shared.device] = storeText(device);
    await this.host.attach(this.#shared, {} as RhiDuties);
    setRhiContext({
      ...rhiContext(),
      resourcePool: this.#pool,
      listPool: NO_LISTS,
      requests: { send: (_kind, handle) => this.#create(handle) } as Mailbox,
      forwardCount: (call, handle) => {
        const serial = this.#pool.owns(handle) ? lookUp(handle).serial : undefined;
        // The worker has no pipes that record, so holds make no difference.
        if (call === 'release') keepForEarlierCommands(handle, false, serial);
        this.#push({ call, handle });
      },
    });
  }

  #push(call: DeviceCall): void {
    // So that it is sent even when no command follows.
    if (this.calls.push(call) === 1) ring(GAME_THREAD);
  }

  #create(handle: number): void {
    const row = rowOf(handle);
    const block = i32[row + Row.contents];
    this.#pool.allocated.length = 0;
    this.#push({
      call: 'create',
      handle,
      description: loadText(i32[row + Row.description]),
      ignoreHolds: i32[row + Row.ignoreHolds] === 1,
      contents: u8.slice(block * 4, block * 4 + i32[row + Row.contentBytes]),
    });
    if (block !== 0) free(block);
  }

  /** Frees the page's rows of resources that the render thread has deleted. */
  forget(handles: readonly number[]): void {
    for (const handle of handles) {
      followFree(this.#pool, handle, () => {
        i32[rowOf(handle) + Row.handle] = 0;
        free(i32[rowOf(handle) + Row.description]);
        this.#pool.free(handle);
      });
    }
  }

  noteLeaks(leaks: readonly string[]): void {
    i32[this.#shared + Shared.leaks] = stringsCodec.store([...leaks]);
  }
}

/** The render thread's side, which performs the page's calls. Make it before any resource exists. */
export class RenderDevice {
  readonly description = JSON.stringify(rhiContext().device);
  readonly pool = new RenderPool(i32[rhiContext().shared + Shared.resourcePool], setting('rhi.maxResources'));

  constructor() {
    setRhiContext({ ...rhiContext(), resourcePool: this.pool });
  }

  perform(call: DeviceCall): void {
    try {
      if (call.call === 'create') this.pool.adopt(call.handle, () => create(call));
      else if (call.call !== 'keep') (call.call === 'retain' ? retain : release)(call.handle);
      else if (isLive(call.handle)) addReference(call.handle, rowOf(call.handle));
    } catch (error) {
      if (call.call === 'create') this.pool.freed.push(call.handle);
      reportError(error);
    }
  }
}

function create({ description, ignoreHolds, contents }: DeviceCall & { call: 'create' }): void {
  const fields: Description = JSON.parse(description);
  const creation = new Creation(fields.kind, { label: fields.label, ignoreHolds });
  const address = creation.storeContents([contents]);
  const spirv = fields.kind === 'shader' && fields.spirv && { spirv: { ...fields.spirv, address } };
  creation.finish({ ...fields, ...spirv } as never);
}
