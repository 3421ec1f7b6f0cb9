// The creator: the auxiliary RHI thread's work. It builds and destroys API objects in the order requested, so each is
// built after those that it refers to, and destroyed before them. It also records the commands that write a resource's
// first contents, but the executor submits them, since only one thread may use a queue.
import { AUX_THREAD, context } from '../../base/context.js';
import { quote, RenderpipeError } from '../../base/errors.js';
import { free } from '../../memory/heap.js';
import { i32 } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { now } from '../../platform/clock.js';
import type { Type } from '../../schema/type.js';
import { t } from '../../schema/types.js';
import { signal } from '../../tasks/events.js';
import { reportError, serializeCause, serializeError } from '../../tasks/faults.js';
import { noteDeviceAtWork, noteProgress, whileDeviceWorks } from '../../tasks/stall.js';
import { ring } from '../../threads/table.js';
import { Mark, mark, Strand } from '../../trace/marks.js';
import { rhiContext } from '../context.js';
import { choices } from '../descriptors.js';
import type { Description, ResourceKind, TextureDescription } from '../driver/descriptions.js';
import { Access, type CommandBuffer, type Encoder, Queue } from '../driver/driver.js';
import { levelBytes, levelSize } from '../formats.js';
import { HeapCodec } from '../heap-codec.js';
import { MessageKind } from '../mailbox.js';
import { Needs } from '../record/list-row.js';
import { paddedBytes } from '../resources/create.js';
import { dependenciesOf, kindNames, type Resource } from '../resources/resource.js';
import { Row, resourceOf, State } from '../resources/table.js';
import { Shared } from '../shared-state.js';
import { createSpan } from '../spans.js';
import { queueFor } from './planner.js';
import { standInFor } from './stand-in.js';
import { currentFrame, driverError, failsOneTransfer } from './translation.js';

/** It says enough that the executor need not parse the description of a buffer or bind group. */
export interface CreatedResource {
  handle: number;
  kind: ResourceKind;
  /** The bytes of a buffer, the queries of a set, or 0. */
  size: number;
  /** The one that its first contents leave it in. */
  access: number;
  /** From `serializeCause`. */
  failure: string | undefined;
}

/** A batch of resources that the creator has finished with, as it tells the executor. */
export interface Created {
  resources: CreatedResource[];
  /** The primary that writes their first contents, or 0 when there is none, and its queue. */
  commandBuffer: CommandBuffer;
  queue: Queue;
}

export const createdCodec = new HeapCodec<Created>(
  t.struct({
    resources: t.array(
      t.struct({
        handle: t.i32,
        kind: t.enum(...(Object.keys(kindNames) as ResourceKind[])),
        size: t.i32,
        access: t.i32,
        failure: t.optional(t.string),
      }),
    ),
    commandBuffer: t.i32,
    queue: t.i32 as Type<Queue, Queue>,
  }),
);

/** Why work that uses an evicted resource is skipped. */
export const EVICTED = serializeError(
  new RenderpipeError('RP_STALE_HANDLE', 'this result depends on a buffer or texture that was evicted.'),
);

const ALL_ASPECTS = choices.aspect.indexOf('all');

/** Small resources share a primary, but a batch is sent once it is this old. */
const BATCH_MS = 1;
/** This many creations, each soon after the last, are a burst. See `rest`. */
const BURST = { creations: 32, gapMs: 0.2, restMs: 1 };

export class Creator {
  private batch: Created | null = null;
  private batchBegan = 0;
  private inBurst = 0;
  private lastPumpEnded = 0;
  /** The serialized error of each failed resource that still exists, by handle. */
  private readonly failures = new Map<number, string>();

  /** Not null while the driver's promise holds up later requests. `proceed` is set when that has settled. */
  private awaited: { proceed?: () => void } | null = null;

  get isAwaitingDriver(): boolean {
    return this.awaited !== null;
  }

  pump(): boolean {
    const { requests, driver } = rhiContext();
    if (this.awaited === null && requests.isEmpty) return false;
    mark(Mark.resume, Strand.creation);
    if (now() - this.lastPumpEnded > BURST.gapMs) this.inBurst = 0;
    let moved = false;
    if (this.awaited?.proceed) {
      const { proceed } = this.awaited;
      this.awaited = null;
      proceed();
      moved = true;
    }
    while (this.awaited === null) {
      const message = requests.take();
      if (message === null) break;
      moved = true;
      if (message.kind === MessageKind.create) this.inBurst++;
      else if (message.kind === MessageKind.trigger) this.inBurst = 0;
      if (message.kind === MessageKind.create) this.create(resourceOf(message.value));
      else if (message.kind === MessageKind.destroy) this.destroy(resourceOf(message.value));
      else if (message.kind === MessageKind.evict) this.evict(resourceOf(message.value));
      else if (message.kind === MessageKind.trim) driver.trim?.();
      else signal(message.event);
      if (now() - this.batchBegan > BATCH_MS) this.sendBatch();
    }
    this.sendBatch();
    mark(Mark.end);
    if (this.awaited !== null) noteDeviceAtWork();
    else if (this.inBurst >= BURST.creations && context.thread === AUX_THREAD) this.rest();
    this.lastPumpEnded = now();
    return moved;
  }

  /**
   * An engine creates thousands of small resources in a row. Woken for each, this thread would cost the sender a system
   * call each time, and the executor a submit. So it lets some gather, in a sleep that no doorbell ends.
   */
  private rest(): void {
    atomics.wait(i32, rhiContext().shared + Shared.closing, 0, BURST.restMs);
  }

  private create(resource: Resource): void {
    const { kind } = resource;
    // Compiling and filling a texture can take long, and what is ready need not wait for them.
    const slow =
      kind === 'shader' ||
      kind.endsWith('Pipeline') ||
      (kind === 'texture' && i32[resource.row + Row.contents] !== 0);
    if (slow) this.sendBatch();
    const began = createSpan.begin();
    this.build(resource);
    createSpan.end(began);
    noteProgress();
  }

  /** A resource that refers to a failed one fails too, without a second report. */
  private build(resource: Resource): void {
    const { description } = resource;
    const fail = (thrown: unknown) => this.fail(resource, reportFailure(resource, thrown));
    const failed = dependenciesOf(description).find((dependency) => this.failures.has(dependency));
    if (failed !== undefined) this.fail(resource, this.failures.get(failed) as string);
    else if ('fault' in description && description.fault !== null)
      fail(new RenderpipeError('RP_BAD_SHADER', `${resource}: ${description.fault}`));
    else this.askDriver(resource, description, () => this.complete(resource, null), fail);
  }

  private fail(resource: Resource, cause: string): void {
    const standIn = standInFor(resource.description, (handle) => this.failures.has(handle));
    if (standIn === null) this.complete(resource, cause);
    else {
      this.askDriver(
        resource,
        standIn,
        () => this.complete(resource, null, State.replaced),
        (thrown) => {
          if (thrown instanceof RenderpipeError && thrown.code === 'RP_DEVICE_LOST') throw thrown;
          this.complete(resource, cause);
        },
      );
    }
  }

  /** Has the driver create the object, and calls `built` or `failed`: at once, or from `pump` after a promise. */
  private askDriver(
    { handle }: Resource,
    description: Description,
    built: () => void,
    failed: (thrown: unknown) => void,
  ): void {
    let creation: unknown;
    try {
      creation = whileDeviceWorks(() => rhiContext().driver.create(handle, description));
    } catch (thrown) {
      failed(thrown);
      return;
    }
    if (!(creation instanceof Promise)) {
      built();
      return;
    }
    const settle = (proceed: () => void) => {
      this.awaited = { proceed };
      if (context.attached) ring(context.thread);
    };
    this.awaited = {};
    creation.then(
      () => settle(built),
      (thrown) => settle(() => failed(thrown)),
    );
  }

  private evict({ handle, row, description }: Resource): void {
    if (atomics.exchange(i32, row + Row.state, State.failed) !== State.failed)
      rhiContext().driver.destroy(handle, description);
    if (!this.failures.has(handle)) this.failures.set(handle, EVICTED);
  }

  private destroy({ handle, row, description }: Resource): void {
    const { driver, resourcePool } = rhiContext();
    if (i32[row + Row.state] !== State.failed) driver.destroy(handle, description);
    this.failures.delete(handle);
    // A shader's code stays until now. Other contents went when they were submitted.
    if (description.kind === 'shader' && description.spirv) free(description.spirv.address);
    if (description.kind === 'renderBundle') free(description.stream);
    free(i32[row + Row.description]);
    resourcePool.free(handle);
  }

  private complete(resource: Resource, cause: string | null, builtState: number = State.created): void {
    const queue = resource.kind === 'buffer' ? queueFor(Needs.transfer) : Queue.graphics;
    if (this.batch?.queue !== queue) this.sendBatch();
    if (this.batch === null) {
      this.batch = { resources: [], queue, commandBuffer: 0 };
      this.batchBegan = now();
    }
    let state: number = cause === null ? builtState : State.failed;
    let access: number = Access.none;
    let failure = cause;
    try {
      if (cause === null) access = this.fill(resource, this.batch);
    } catch (error) {
      if (!failsOneTransfer(error)) throw error;
      state = State.unfilled;
      failure = reportFailure(resource, error);
    }
    if (failure !== null) this.failures.set(resource.handle, failure);
    atomics.store(i32, resource.row + Row.state, state);
    const { handle, kind, description } = resource;
    this.batch.resources.push({
      handle,
      kind,
      size: sizeOf(description),
      access,
      failure: failure ?? undefined,
    });
  }

  /** Records the first contents, and returns the access that they leave. */
  private fill({ handle, row, description }: Resource, batch: Created): number {
    if (description.kind !== 'buffer' && description.kind !== 'texture' && description.kind !== 'querySet')
      return Access.none;
    const { driver } = rhiContext();
    const { encoder } = driver;
    if (batch.commandBuffer === 0) encoder.beginPrimary(batch.queue, currentFrame());
    // Stands for the open primary until `sendBatch` ends it.
    batch.commandBuffer = -1;
    const contents = i32[row + Row.contents];
    const contentBytes = i32[row + Row.contentBytes];
    if (description.kind === 'texture') {
      if (contentBytes !== bytesOfAllLevels(description) || !driver.fillInPlace?.(handle, contents))
        return fillTexture(encoder, handle, description, contents, contentBytes);
      free(contents);
      i32[row + Row.contents] = 0;
      return Access.copyTarget;
    }
    if (description.kind === 'querySet') {
      if (description.type === 'occlusion') encoder.clearOcclusionQueries(handle);
      else for (let index = 0; index < description.count; index++) encoder.writeTimestamp(handle, index);
      return Access.none;
    }
    const given = Math.min(contentBytes, description.size);
    if (given > 0) encoder.writeBuffer(handle, 0, given, contents);
    if (given < description.size) encoder.clearBuffer(handle, given, description.size - given);
    return Access.copyTarget;
  }

  private sendBatch(): void {
    const { batch } = this;
    if (batch === null) return;
    const { driver, creations } = rhiContext();
    this.batch = null;
    if (batch.commandBuffer !== 0) batch.commandBuffer = driver.encoder.end();
    creations.send(MessageKind.created, createdCodec.store(batch));
  }
}

/** Reports the error under the resource's name, and returns it serialized. */
function reportFailure(resource: Resource, thrown: unknown): string {
  let error = driverError(thrown, `creating ${resource}`);
  if (error.code === 'RP_DEVICE_LOST') throw error;
  if (!error.message.includes(quote(resource.description.label))) {
    const problem = error.message.slice(error.code.length + 2);
    error = new RenderpipeError(error.code, `${resource}: ${problem}`, { cause: error });
  }
  error.resource = resource.handle;
  reportError(error);
  return serializeCause(error);
}

function sizeOf(description: Description): number {
  if (description.kind === 'buffer') return description.size;
  return description.kind === 'querySet' ? description.count : 0;
}

function bytesOfAllLevels(texture: TextureDescription): number {
  let bytes = 0;
  for (let level = 0; level < texture.mipLevelCount; level++)
    bytes += paddedBytes(levelBytes(texture, level));
  return bytes;
}

function fillTexture(
  encoder: Encoder,
  texture: number,
  description: TextureDescription,
  contents: number,
  contentBytes: number,
): number {
  const { layers, mipLevelCount: levels } = description;
  const move = (baseMipLevel: number, mipLevelCount: number, before: number, after: number) =>
    encoder.barriers([
      {
        resource: texture,
        isTexture: true,
        before,
        after,
        baseMipLevel,
        mipLevelCount,
        baseArrayLayer: 0,
        arrayLayerCount: layers,
      },
    ]);
  move(0, levels, Access.none, Access.copyTarget);
  if (contents === 0) {
    encoder.clearTexture(texture);
    return Access.copyTarget;
  }
  let level = 0;
  for (let offset = 0; offset < contentBytes; offset += paddedBytes(levelBytes(description, level++))) {
    encoder.writeTexture(
      texture,
      level,
      0,
      0,
      0,
      ...levelSize(description, level),
      ALL_ASPECTS,
      contents + offset / 4,
    );
  }
  if (level === levels) return Access.copyTarget;
  for (; level <= levels; level++) {
    move(level - 1, 1, Access.copyTarget, Access.copySource);
    if (level < levels) encoder.downsample(texture, level);
  }
  return Access.copySource;
}
