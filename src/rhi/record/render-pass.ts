import { context } from '../../base/context.js';
import { setting } from '../../base/settings/values.js';
import { type Address, i32 } from '../../memory/views.js';
import { loopKeys } from '../../tasks/loops.js';
import { rhiContext } from '../context.js';
import type { PassDescription } from '../driver/descriptions.js';
import { minDrawsPerChunk } from '../execute/translation.js';
import type { DrawLoop, RenderPassEncoder } from '../lists.js';
import { passCodec } from '../pass-codec.js';
import { Checker } from '../resources/checker.js';
import { recordSpan } from '../spans.js';
import { passName } from './attachments.js';
import { DrawRecorder } from './draws.js';
import { allocateInList, discardSteps, Step } from './list-row.js';
import type { ListWriter, OpenPass } from './list-writer.js';
import { launchRange, MAX_RANGES_PER_THREAD } from './parallel-ranges.js';

/** A render pass that is open in an RHI list. It becomes one step when it ends. */
export class RenderPass extends DrawRecorder implements RenderPassEncoder, OpenPass {
  readonly name: string;
  private readonly writer: ListWriter;
  private readonly storedPass: Address;
  private readonly began = recordSpan.begin();

  constructor(writer: ListWriter, pass: PassDescription) {
    super(writer.row, pass, minDrawsPerChunk());
    this.name = passName(pass.label);
    this.writer = writer;
    this.storedPass = passCodec.store(pass, (words) => allocateInList(writer.row, words));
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

  end(): void {
    this.requireOpen();
    this.finish();
    this.writer.ended();
  }

  /** The step stays, so that the executor drops its references and frees the lists of its ranges. */
  discard(cause: Address): void {
    discardSteps([this.finish()], cause);
  }

  private finish(): Address {
    this.writer.pass = null;
    const step = this.commit(this.storedPass);
    recordSpan.end(this.began, i32[step + Step.weight]);
    return step;
  }
}
