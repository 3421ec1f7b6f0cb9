import { context } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { setting } from '../../base/settings/values.js';
import { type Address, i32 } from '../../memory/views.js';
import { loopKeys } from '../../tasks/loops.js';
import { isStrict, rhiContext } from '../context.js';
import type { PassDescription } from '../driver/descriptions.js';
import { Access } from '../driver/driver.js';
import { Op } from '../driver/stream.js';
import { minDrawsPerChunk } from '../execute/translation.js';
import type { DrawLoop, RenderPassEncoder } from '../lists.js';
import { passCodec } from '../pass-codec.js';
import { Checker } from '../resources/checker.js';
import { lookUp } from '../resources/lifetime.js';
import type { Resource } from '../resources/resource.js';
import { recordSpan } from '../spans.js';
import { PassRecorder } from './draws.js';
import { allocateInList, discardSteps, Step } from './list-row.js';
import type { ListWriter, OpenPass } from './list-writer.js';
import { launchRange, MAX_RANGES_PER_THREAD } from './parallel-ranges.js';
import { checkQueries } from './queries.js';
import { checkBundleUses } from './strict-uses.js';

/** A render pass that is open in an RHI list. It becomes one step when it ends. */
export class RenderPass extends PassRecorder implements RenderPassEncoder, OpenPass {
  private readonly writer: ListWriter;
  private storedPass: Address;
  /** The occlusion queries that it has begun, and the one that is open, or -1. */
  private queries: Set<number> | null = null;
  private openQuery = -1;
  private readonly strictBundles: Resource<'renderBundle'>[] = [];
  private readonly began = recordSpan.begin();

  constructor(writer: ListWriter, pass: PassDescription) {
    super(writer.row, pass, minDrawsPerChunk());
    this.writer = writer;
    this.storedPass = this.storePass();
  }

  drawParallel<Args>(loop: DrawLoop<Args>, count: number, args: Args, options?: { grain?: number }): void {
    this.requireOpen();
    const check = new Checker(this.name);
    if (typeof loop?.runHere !== 'function')
      check.fail('drawParallel got no loop. Give it one from defineDrawLoop.', 'RP_BAD_ARGUMENT');
    check.integer('the count', count, 0, 2 ** 31 - 1, 'RP_BAD_ARGUMENT');
    if (options !== undefined) loopKeys.check(options, 'drawParallel()');
    const grain = check.integer(
      'the grain',
      options?.grain ?? setting('rhi.minItemsPerRecorder'),
      1,
      2 ** 31 - 1,
      'RP_BAD_ARGUMENT',
    );
    const { workers } = rhiContext();
    // Outside a body or task, there is nothing for the ranges' tasks to be nested in.
    const parallel = workers > 0 && context.depth > 0 && setting('rhi.parallelRecording');
    const ranges = parallel ? Math.min(Math.floor(count / grain), (workers + 1) * MAX_RANGES_PER_THREAD) : 0;
    const { values } = this.dynamic;
    this.unbindAll();
    if (ranges > 0) this.endPart();
    for (let index = 0; index < ranges; index++) {
      const range = {
        begin: Math.floor((count * index) / ranges),
        end: Math.floor((count * (index + 1)) / ranges),
      };
      this.parts.push({
        stream: 0,
        draws: 0,
        rangeList: launchRange(loop, args, { pass: this.storedPass, dynamic: values, ...range }),
      });
    }
    if (ranges > 0 || count === 0) return;
    try {
      loop.runHere(this, args, count);
    } finally {
      this.unbindAll();
      this.dynamic.restore(values);
    }
  }

  executeBundles(handles: readonly number[]): void {
    this.requireOpen();
    const { depthReadOnly, stencilReadOnly } = this.pass;
    const bundles = new Checker(this.name)
      .array('bundles', handles, Infinity)
      .map((handle) => lookUp(handle, 'renderBundle'));
    for (const bundle of bundles) {
      this.requireSignature(bundle);
      if (depthReadOnly && !bundle.description.depthReadOnly)
        throw this.incompatible(
          `has read-only depth, but ${bundle} may write to it. Create that with depthReadOnly`,
        );
      if (stencilReadOnly && !bundle.description.stencilReadOnly)
        throw this.incompatible(
          `has a read-only stencil, but ${bundle} may write to it. Create that with stencilReadOnly`,
        );
    }
    this.unbindAll();
    for (const bundle of bundles) this.appendBundle(bundle);
    if (isStrict()) for (const bundle of bundles) this.strictBundles.push(bundle);
  }

  beginOcclusionQuery(index: number): void {
    this.requireOpen();
    this.requireNoOpenQuery();
    const { occlusionQuerySet } = this.pass;
    if (occlusionQuerySet === 0)
      throw new RenderpipeError(
        'RP_UNBOUND',
        `${this.name} has no occlusionQuerySet. Give it one in its descriptor.`,
      );
    const querySet = checkQueries(occlusionQuerySet, index, 1);
    this.queries ??= new Set();
    if (this.queries.has(index))
      throw new RenderpipeError(
        'RP_WRONG_USAGE',
        `${this.name} writes query ${index} of ${querySet} twice. Use another index.`,
      );
    this.append(Op.beginOcclusionQuery, occlusionQuerySet, index);
    this.scope.useQueries(querySet, Access.copyTarget, index, 1);
    this.queries.add(index);
    this.openQuery = index;
  }

  endOcclusionQuery(): void {
    this.requireOpen();
    if (this.openQuery < 0)
      throw new RenderpipeError(
        'RP_RHI_LIST_STATE',
        `${this.name} has no occlusion query to end. Call beginOcclusionQuery first.`,
      );
    this.append(Op.endOcclusionQuery, this.pass.occlusionQuerySet, this.openQuery);
    this.openQuery = -1;
  }

  end(): void {
    this.requireOpen();
    this.requireNoOpenQuery();
    if (this.writer.pass !== this) throw this.writer.leftOpen('an interruption');
    if (isStrict()) {
      checkBundleUses(this.scope, this.strictBundles);
      this.scope.checkAll();
    }
    if (this.queries !== null) {
      this.pass.occlusionQueries = [...this.queries].sort((a, b) => a - b);
      this.storedPass = this.storePass();
    }
    this.finish();
    this.writer.ended();
  }

  /** The step stays, so that the executor drops its references and frees the lists of its ranges. */
  discard(cause: Address): void {
    discardSteps([this.finish()], cause);
  }

  private requireNoOpenQuery(): void {
    if (this.openQuery >= 0)
      throw new RenderpipeError(
        'RP_RHI_LIST_STATE',
        `occlusion query ${this.openQuery} is still open in ${this.name}. End it first.`,
      );
  }

  private storePass(): Address {
    return passCodec.store(this.pass, (words) => allocateInList(this.writer.row, words));
  }

  private finish(): Address {
    this.writer.pass = null;
    const step = this.commitPass(this.storedPass);
    recordSpan.end(this.began, i32[step + Step.weight]);
    return step;
  }
}
