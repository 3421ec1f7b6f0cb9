// Implements `RhiHost` over any driver: sets up the shared state, and runs this thread's executor and creator, if it
// has those duties.
import { context, FIRST_WORKER, GAME_THREAD } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { setting } from '../base/settings/values.js';
import { HandlePool } from '../memory/handles.js';
import { allocate, allocateZeroed, storeText } from '../memory/heap.js';
import { loadText } from '../memory/text.js';
import { type Address, i32 } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { createEvent, NO_EVENT, type TaskEvent, whenAll } from '../tasks/events.js';
import { failRuntime, presentThreads, ring, threadsIn } from '../threads/table.js';
import { rhiContext, setRhiContext } from './context.js';
import { fixedLimits } from './descriptors.js';
import type { Driver, OpenedDevice } from './driver/driver.js';
import { Creator } from './execute/creator.js';
import { Executor, idlePollMs } from './execute/executor.js';
import { driverError } from './execute/translation.js';
import { stringsCodec } from './heap-codec.js';
import type { RhiDepth, RhiDuties, RhiHost, Thrown } from './host.js';
import type { RhiList } from './lists.js';
import { Mailbox, MessageKind } from './mailbox.js';
import { takeReadback } from './readback-block.js';
import { ImmediateRecorder } from './record/immediate.js';
import {
  createListRow,
  finishAndSubmit,
  List,
  ListKind,
  listHandles,
  listRowOf,
  MAX_LISTS,
  markFinished,
  Status,
} from './record/list-row.js';
import { ListWriter } from './record/list-writer.js';
import { Recorder } from './record/recorder.js';
import {
  addReference,
  changeHolds,
  createTombstones,
  dispatchDeletions,
  dropHolds,
  dropReference,
  isLive,
} from './resources/lifetime.js';
import { ROW_WORDS, rowOf } from './resources/table.js';
import { Shared } from './shared-state.js';

export class DriverHost implements RhiHost {
  private readonly driver: Driver;
  private shared: Address = 0;
  private attached = false;
  private executor: Executor | null = null;
  private creator: Creator | null = null;
  private immediateList: ImmediateRecorder | null = null;
  private pumping = false;
  private lastFrameSubmitted: TaskEvent = NO_EVENT;
  private readonly framesInFlight: TaskEvent[] = [];

  constructor(driver: Driver) {
    this.driver = driver;
  }

  create(): Address {
    const shared = allocateZeroed(Shared.words * 4);
    const capacity = setting('rhi.maxResources');
    i32[shared + Shared.resourcePool] = HandlePool.create(capacity);
    i32[shared + Shared.listPool] = HandlePool.create(MAX_LISTS);
    // Not zeroed, so that rows which are never used cost no memory.
    i32[shared + Shared.resourceRows] = allocate(capacity * ROW_WORDS * 4);
    i32[shared + Shared.listRows] = allocate(MAX_LISTS * List.words * 4);
    i32[shared + Shared.tombstones] = createTombstones();
    for (const box of [Shared.submissions, Shared.requests, Shared.creations])
      i32[shared + box] = Mailbox.create();
    return shared;
  }

  async attach(shared: Address, duties: RhiDuties): Promise<void> {
    const { driver } = this;
    this.shared = shared;
    if (duties.executor) i32[shared + Shared.device] = storeText(JSON.stringify(await driver.open()));
    const device: OpenedDevice = JSON.parse(loadText(i32[shared + Shared.device]));
    const maxBufferSize = Math.min(device.limits.maxBufferSize, 2 ** 31 - 8);
    setRhiContext({
      shared,
      duties,
      driver,
      device,
      limits: Object.freeze({ ...device.limits, ...fixedLimits, maxBufferSize }),
      features: new Set(device.features),
      workers: threadsIn(presentThreads() >>> FIRST_WORKER).length,
      resourcePool: new HandlePool(i32[shared + Shared.resourcePool]),
      resourceRows: i32[shared + Shared.resourceRows],
      resources: new Array(setting('rhi.maxResources')),
      listPool: listHandles(i32[shared + Shared.listPool]),
      listRows: i32[shared + Shared.listRows],
      submissions: new Mailbox(i32[shared + Shared.submissions], duties.executorThread),
      creations: new Mailbox(i32[shared + Shared.creations], duties.executorThread),
      requests: new Mailbox(i32[shared + Shared.requests], duties.creatorThread),
      submitImmediateList: () => this.immediateList?.submitUnlessOpen(),
      createNow: () => this.pumpDuties(false),
      lastScopeId: 0,
    });
    if (duties.render)
      this.immediateList = new ImmediateRecorder(setting('bypass') ? () => this.pump() : null);
    atomics.add(i32, shared + Shared.attachedThreads, 1);
    this.attached = true;
    await driver.attach(device.shared);
    if (duties.executor) this.executor = new Executor();
    if (duties.creator) this.creator = new Creator();
  }

  detach(): void {
    if (!this.attached) return;
    this.attached = false;
    this.executor = this.creator = this.immediateList = null;
    try {
      this.driver.detach();
      if (rhiContext().duties.executor) i32[this.shared + Shared.executorHasLeft] = 1;
      const isLast = atomics.add(i32, this.shared + Shared.attachedThreads, -1) === 1;
      // A thread that had to be terminated never detaches. The game thread detaches after all others have ended.
      if (isLast || (context.thread === GAME_THREAD && i32[this.shared + Shared.executorHasLeft] === 1))
        this.driver.close();
    } finally {
      setRhiContext(null);
    }
  }

  pump(): boolean {
    return this.pumpDuties(true);
  }

  private pumpDuties(executes: boolean): boolean {
    if (this.pumping) return false;
    this.pumping = true;
    let moved = false;
    try {
      for (let again = true; again; moved ||= again) {
        again = this.creator?.pump() ?? false;
        again = (executes && this.executor?.pump()) || again;
      }
    } catch (error) {
      this.executor = this.creator = null;
      failRuntime(driverError(error, 'running GPU work'));
    } finally {
      this.pumping = false;
    }
    return moved;
  }

  pollDelay(): number {
    return Math.min(
      this.executor?.pollDelay() ?? Infinity,
      this.creator?.isAwaitingDriver ? idlePollMs() : Infinity,
    );
  }

  addReference(resource: number): void {
    const { forwardCount } = rhiContext();
    if (forwardCount === undefined) addReference(resource, rowOf(resource));
    else forwardCount('keep', resource);
  }

  /** A page without shared memory may have kept a handle that turned out to be stale. */
  dropReference(resource: number): void {
    if (isLive(resource)) dropReference(rowOf(resource));
  }

  creations(): number {
    return atomics.load(i32, this.shared + Shared.creationsRequested);
  }

  readonly takeReadback = takeReadback;

  createList(label: string): number {
    return createListRow(ListKind.pipe, label);
  }

  resume(list: number): RhiList {
    return new Recorder(ListWriter.claim(listRowOf(list)));
  }

  suspend(list: RhiList): void {
    (list as Recorder).writer.release(false);
  }

  endBody(list: RhiList, failure: Thrown | undefined): void {
    const error = (list as Recorder).writer.closeAll(failure);
    if (error !== null && failure === undefined) throw error;
  }

  immediate(): ImmediateRecorder {
    if (this.immediateList !== null) return this.immediateList;
    throw new RenderpipeError(
      'RP_WRONG_THREAD',
      'only the render thread has the immediate list. Use it in a command that needs it.',
    );
  }

  submitPipeLists(lists: readonly number[]): void {
    if (lists.length > 0) this.immediate().submit();
    rhiContext().submissions.batch(() => lists.forEach(finishAndSubmit));
  }

  takeHolds(count: number): void {
    changeHolds(count);
  }

  dropHolds(count: number): void {
    dropHolds(count);
  }

  // A present is a submission too, so 'swapchain' needs no more than 'rhi'.
  signal(depth: RhiDepth, event: TaskEvent): void {
    // Outside a frame, no `endFrame` may ever come to clean up.
    if (!this.immediateList?.isInFrame) this.submitAndCleanUp();
    this.send(depth === 'gpu' ? MessageKind.signalDone : MessageKind.signalSubmitted, 0, event);
  }

  flush(event: TaskEvent): void {
    this.submitAndCleanUp();
    this.send(MessageKind.flush, this.creations(), event);
  }

  call(call: Address): void {
    this.send(MessageKind.call, call);
  }

  /** Deletes what is due now, since that need not wait for the holds that the frame will take. */
  beginFrame(): void {
    this.immediate().isInFrame = true;
    dispatchDeletions();
  }

  endFrame(): TaskEvent {
    const [submitted, done] = [createEvent(), createEvent()];
    this.submitAndCleanUp();
    rhiContext().submissions.batch(() => {
      this.send(MessageKind.endFrame, 0);
      this.signal('rhi', submitted);
      this.signal('gpu', done);
    });
    const awaited = [setting('rhi.deferSubmit') ? this.lastFrameSubmitted : submitted];
    this.lastFrameSubmitted = submitted;
    this.framesInFlight.push(done);
    awaited.push(
      ...this.framesInFlight.splice(
        0,
        Math.max(0, this.framesInFlight.length - setting('rhi.framesInFlight')),
      ),
    );
    this.immediate().isInFrame = false;
    return whenAll(awaited);
  }

  shutDown(event: TaskEvent): void {
    for (const row of rhiContext().listPool.live().map(listRowOf)) {
      const abandoned =
        i32[row + List.enqueued] !== 0 && atomics.load(i32, row + List.status) === Status.recording;
      if (abandoned) markFinished(row);
    }
    atomics.store(i32, this.shared + Shared.closing, 1);
    this.submitAndCleanUp();
    this.send(MessageKind.shutDown, 0, event);
    ring(rhiContext().duties.executorThread);
  }

  leaks(): string[] {
    const stored = i32[this.shared + Shared.leaks];
    return stored === 0 ? [] : stringsCodec.load(stored);
  }

  private send(kind: number, value: number, event?: TaskEvent): void {
    this.immediate().submit();
    rhiContext().submissions.send(kind, value, event);
  }

  private submitAndCleanUp(): void {
    this.immediate().submit();
    this.immediate().freeUnclaimedReadbacks();
    dispatchDeletions();
  }
}
